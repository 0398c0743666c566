package preview

import "testing"

const groupOnConfiguration = `
- ec2_lc: {name: shop, image_id: "{{ image_id }}", instance_type: t3.small}
- ec2_asg: {name: shop, launch_config_name: shop, min_size: 2, max_size: 4, vpc_zone_identifier: "{{ subnet_ids }}"}
`

func TestALaunchConfigurationThatIsMadeAgainHasNoInstances(t *testing.T) {
	const tasks = `
- ec2_lc: {name: spare, image_id: "{{ image_id }}", instance_type: t3.small}
- ec2_asg: {name: shop, launch_config_name: spare}
- ec2_lc: {name: shop, state: absent}
- ec2_lc: {name: shop, image_id: "{{ image_id }}", instance_type: t3.large}
- ec2_asg: {name: shop, launch_config_name: shop, replace_all_instances: true}
- ec2_lc: {name: spare, state: absent}
`
	inWorld(t, func(w *world) {
		w.newRun().play(groupOnConfiguration, false)
		w.previewThenRun(tasks, "cccccc")
	})
}
