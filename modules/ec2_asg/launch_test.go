package ec2asg

import (
	"testing"

	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
)

func (w *world) addStandIn(name string) {
	w.AddTemplate(launchconfig.TemplateName(name), "ami-1").Tags = map[string]string{launchconfig.NameTag: name}
}

func TestADeniedLookUpLeavesTheStandIn(t *testing.T) {
	inWorld(t, func(w *world) {
		w.addStandIn("old")
		g := w.create(1, nil)
		w.deny("DescribeLaunchTemplates")
		w.unchanged(args{"launch_config_name": "old", "replace_all_instances": true})
		w.fails(args{"launch_config_name": "new"}, "needs the IAM permission ec2:DescribeLaunchTemplates")
		w.equal("template", *g.LaunchTemplate.LaunchTemplateName, launchconfig.TemplateName("old"))
	})
	inWorld(t, func(w *world) {
		w.deny("DescribeLaunchTemplates")
		w.create(1, nil)
		w.converges(args{"launch_config_name": "new"})
	})
}

func TestAStandInKeepsTheMixedPolicy(t *testing.T) {
	inWorld(t, func(w *world) {
		w.addStandIn("old")
		w.addStandIn("new")
		w.create(1, nil)
		w.converges(mixed(args{"instance_types": "m5.large"}))
		w.unchanged(args{"launch_config_name": "old"})
		for _, task := range []args{args{"launch_config_name": "later"}.Check(), {"launch_config_name": "new"}} {
			result := w.ok(task)
			w.equal("changed, types", result.Get("[changed,mixed_instances_policy]"), `[true,["m5.large"]]`)
		}
	})
}
