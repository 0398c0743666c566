package cases

import "testing"

// The other tests take each module's names from its declaration, so only this one notices a name that is dropped.
func TestReleasedNamesStillReachTheirModules(t *testing.T) {
	released := map[string][]string{
		"ec2_ami_facts":            {"ec2_ami_info"},
		"ec2_asg":                  {"autoscaling_group"},
		"ec2_asg_facts":            {"ec2_asg_info", "autoscaling_group_info"},
		"ec2_asg_instance_refresh": {"autoscaling_instance_refresh"},
		"ec2_group_facts":          {"ec2_group_info", "ec2_security_group_info"},
		"ec2_instance_facts":       {"ec2_instance_info"},
		"ec2_lc":                   {"autoscaling_launch_config"},
		"ec2_lc_facts":             {"ec2_lc_info", "autoscaling_launch_config_info"},
		"ec2_vpc_net_facts":        {"ec2_vpc_net_info"},
		"ec2_vpc_subnet_facts":     {"ec2_vpc_subnet_info"},
		"iam_role_facts":           {"iam_role_info"},
	}
	for module, aliases := range released {
		for _, alias := range aliases {
			if reached := moduleNamed(t, alias).Names().Name; reached != module {
				t.Errorf("%s reaches %s, not %s", alias, reached, module)
			}
		}
	}
}
