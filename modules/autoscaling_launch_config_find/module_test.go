package autoscalinglaunchconfigfind

import (
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest/allfakes"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	modtest "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

func finder(names ...string) modtest.Module {
	account := allfakes.New()
	for _, name := range names {
		asgfake.Of(account).Configurations[name] = types.LaunchConfiguration{
			LaunchConfigurationName: &name,
			BlockDeviceMappings:     []types.BlockDeviceMapping{{DeviceName: new("/dev/xvda"), Ebs: &types.Ebs{VolumeSize: new(int32(8))}}},
		}
	}
	return account.Bind(Module)
}

func TestSelection(t *testing.T) {
	module := finder("web-9", "web-10", "db-1", "old-web-1", "old-db")
	for _, c := range []struct {
		args modtest.Args
		want string
	}{
		{modtest.Args{"name_regex": "web"}, `["web-10","web-9"]`},
		{modtest.Args{"name_regex": "web|db"}, `["db-1","web-10","web-9"]`},
		{modtest.Args{"name_regex": "web|db", "sort_order": "descending", "limit": "2"}, `["web-9","web-10"]`},
		{modtest.Args{"name_regex": "web|db", "limit": -2}, `["db-1"]`},
		{modtest.Args{"name_regex": "web", "limit": -5}, `[]`},
		{modtest.Args{"name_regex": "web", "limit": 0}, `["web-10","web-9"]`},
		{modtest.Args{"name_regex": ""}, `[]`},
	} {
		if got := modtest.OK(t, module, c.args).Get("results.#.name").Raw; got != c.want {
			t.Errorf("%v: got %s, want %s", c.args, got, c.want)
		}
	}
	for _, pattern := range []string{"*web", "(?!web)", "a)|(b"} {
		modtest.Fails(t, module, modtest.Args{"name_regex": pattern}, "must be a regular expression")
	}
}

func TestEveryPageIsRead(t *testing.T) {
	var names []string
	for n := range 1100 {
		names = append(names, fmt.Sprint("web-", n))
	}
	if got := modtest.OK(t, finder(names...), modtest.Args{"name_regex": ".*"}).Get("results.#").Int(); got != 1100 {
		t.Errorf("found %d, want 1100", got)
	}
}

func TestKeysThatAWSOmitsAreThere(t *testing.T) {
	found := modtest.OK(t, finder("web"), modtest.Args{"name_regex": "web"}).Get("results.0")
	got := found.Get("[kernel_id,classic_link_vpc_security_groups,associate_public_address,instance_monitoring,block_device_mappings]").Raw
	want := `["",[],false,{"Enabled":false},[{"DeviceName":"/dev/xvda","Ebs":{"VolumeSize":8}}]]`
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
