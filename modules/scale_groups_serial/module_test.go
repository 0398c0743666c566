package scalegroupsserial

import (
	"testing"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = ansiblemodtest.Args

func group(serial any) args {
	return args{"auto_scaling_group_name": "compute", "tags": []args{{"key": "Name", "value": "7"}, {"key": serialTag, "value": serial}}}
}

func TestSerial(t *testing.T) {
	for _, c := range []struct {
		groups  []args
		upgrade any
		want    int64
	}{
		{[]args{}, false, 1},
		{[]args{}, true, 1},
		{[]args{group("3")}, "False", 3},
		{[]args{group(" 3 ")}, "yes", 4},
		{[]args{group("10"), group(9)}, true, 10},
		{[]args{{"tags": []args{{"Key": serialTag, "Value": "08"}}}}, nil, 8},
		{[]args{{"tags": args{serialTag: "2"}}}, nil, 2},
	} {
		if got := ansiblemodtest.OK(t, Module, args{"groups": c.groups, "upgrade": c.upgrade}).Get("serial").Int(); got != c.want {
			t.Errorf("%v, upgrade %v: got %d, want %d", c.groups, c.upgrade, got, c.want)
		}
	}
}

func TestBadGroups(t *testing.T) {
	for _, serial := range []any{"", "two", "1.5", "-1", nil} {
		ansiblemodtest.Fails(t, Module, args{"groups": []args{group("1"), group(serial)}}, `the group "compute" has the deployment_serial tag`)
	}
	ansiblemodtest.Fails(t, Module, args{"groups": []args{{"auto_scaling_group_name": "infra"}}}, `the group "infra" has no deployment_serial tag`)
	ansiblemodtest.Fails(t, Module, args{"groups": ""}, "groups[0]")
	ansiblemodtest.Fails(t, Module, args{"groups": nil}, "missing required arguments: groups")
}
