package ec2lcfacts

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	ec2lc "github.com/ansiblego/ansible-go-aws/modules/ec2_lc"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = ansiblemodtest.Args

func create(t *testing.T, a *awstest.Account, name, kind string) {
	t.Helper()
	ec2fake.Of(a)
	ansiblemodtest.OK(t, a.Bind(ec2lc.Module), args{"name": name, "kind": kind, "image_id": "ami-1", "instance_type": "m5.large"})
}

func names(t *testing.T, a *awstest.Account, task args) []string {
	t.Helper()
	var names []string
	for _, listed := range ansiblemodtest.OK(t, a.Bind(Module), task).Get("launch_configurations").Array() {
		names = append(names, listed.Get("launch_configuration_name").Str)
	}
	return names
}

func TestSortsAndSlicesBothKinds(t *testing.T) {
	long := "é{{ *" + strings.Repeat("n", 250)
	a := awstest.New()
	create(t, a, "b", "launch_configuration")
	create(t, a, long, "launch_template")
	create(t, a, "a", "launch_template")
	create(t, a, "c", "launch_configuration")

	all := []string{"a", "b", "c", long}
	byName := args{"sort": "launch_configuration_name"}
	for _, c := range []struct {
		task args
		want []string
	}{
		{byName, all},
		{byName.With(args{"sort_order": "descending", "sort_start": "1", "sort_end": -1}), []string{"c", "b"}},
		{byName.With(args{"sort_end": 0}), nil},
		{byName.With(args{"sort_end": 0, "_ansible_module_name": "ec2_lc_info"}), all},
		{args{"name": []string{long, "c", "c", "unknown"}}, []string{"c", long}},
		{args{"name": ""}, nil},
		{args{"name": []string{""}}, nil},
	} {
		if got := names(t, a, c.task); !slices.Equal(got, c.want) {
			t.Errorf("%v gave %v", c.task, got)
		}
	}
	for _, task := range []args{{"sort": "key_name"}, {"sort_start": 3}} {
		if got := names(t, a, task); len(got) != len(all) {
			t.Errorf("%v gave %v", task, got)
		}
	}
}

func TestKeepsToFiftyNamesACall(t *testing.T) {
	a := awstest.New()
	create(t, a, "n110", "launch_configuration")
	a.Calls = nil
	var many []string
	for n := range 120 {
		many = append(many, "n"+strconv.Itoa(n))
	}
	found := names(t, a, args{"name": many})
	var sizes []int
	for _, call := range a.Calls {
		if in, ok := call.Input.(*autoscaling.DescribeLaunchConfigurationsInput); ok {
			sizes = append(sizes, len(in.LaunchConfigurationNames))
		}
	}
	slices.Sort(sizes)
	if !slices.Equal(found, []string{"n110"}) || !slices.Equal(sizes, []int{20, 50, 50}) {
		t.Errorf("found %v, in calls of %v names", found, sizes)
	}
}
