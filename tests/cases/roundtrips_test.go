package cases

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
)

// A task's time is mostly its round trips in turn, so a change that adds one should be a choice.
func TestRoundTrips(t *testing.T) {
	t.Parallel()
	// By MODULE/CASE: the round trips of the task, and those of the same task run again.
	want := map[string][2]int{
		"autoscaling_instance/protect every instance":           {3, 1},
		"autoscaling_lifecycle_hook/create":                     {3, 1},
		"autoscaling_policy/change one setting":                 {3, 1},
		"autoscaling_scheduled_action/create":                   {3, 1},
		"cloudwatch_metric_alarm/create":                        {3, 1},
		"ec2_ami/tag and share an image":                        {5, 1},
		"ec2_asg_facts/by name":                                 {1, 1},
		"ec2_asg_facts/by tag":                                  {2, 2},
		"ec2_asg_instance_refresh/cancel":                       {3, 1},
		"ec2_instance_facts/by tag":                             {1, 1},
		"ec2_key/import":                                        {3, 1},
		"ec2_launch_template/add a version and change the tags": {6, 1},
		"ec2_launch_template/create":                            {3, 1},
		"ec2_launch_template/delete":                            {4, 1},
		"ec2_launch_template_info/by id":                        {1, 1},
		"ec2_lc/create":                                         {3, 1},
		"ec2_lc/delete":                                         {4, 1},
		"ec2_security_group/edit":                               {7, 1},
		"ec2_vpc_net_facts/by id":                               {1, 1},
		"elb_application_lb_info/skip an unknown name":          {4, 4},
		"elb_classic_lb_info/one by name":                       {1, 1},
		"elb_target/register":                                   {4, 2},
		"elb_target_group/create":                               {5, 2},
		"elb_target_group_info/skip an unknown name":            {3, 3},
		"iam_instance_profile/create":                           {5, 1},
		"iam_policy/edit":                                       {2, 1},
		"iam_role/create":                                       {6, 1},
		"iam_role/edit":                                         {6, 1},
		"iam_role_facts/by name":                                {1, 1},
	}
	for _, name := range slices.Sorted(maps.Keys(want)) {
		t.Run(name, func(t *testing.T) {
			inWorld(t, caseNamed(t, name), func(w *world) {
				got := [2]int{w.countRoundTrips(), w.countRoundTrips()}
				if got != want[name] {
					w.t.Errorf("the round trips of two runs are %v, want %v", got, want[name])
				}
			})
		})
	}
}

// countRoundTrips runs the task on the fake clock. Calls that overlap count once.
func (w *world) countRoundTrips() int {
	w.account.Latency = 50 * time.Millisecond
	start := time.Now()
	w.run()
	return int(time.Since(start) / w.account.Latency)
}

// caseNamed takes a name of the form MODULE/CASE.
func caseNamed(t *testing.T, name string) testCase {
	t.Helper()
	module, wanted, _ := strings.Cut(name, "/")
	for _, c := range readCases(t, moduleNamed(t, module)) {
		if c.Name == wanted {
			return c
		}
	}
	t.Fatalf("there is no case %s", name)
	return testCase{}
}
