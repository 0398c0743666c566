package readonly

import (
	"strings"
	"testing"
)

func TestAnEmptyOptionMatchesNothing(t *testing.T) {
	none := []string{}
	for _, c := range []struct {
		module string
		task   args
		key    string
	}{
		{"ec2_instance_facts", args{"instance_ids": none}, "instances"},
		{"ec2_instance_facts", args{"instance_ids": ""}, "instances"},
		{"ec2_instance_facts", args{"filters": args{"tag:a": none}}, "instances"},
		{"ec2_remote_facts", args{"filters": args{"instance_id": none}}, "instances"},
		{"ec2_group_facts", args{"filters": args{"group-name": none}}, "security_groups"},
		{"ec2_vpc_net_facts", args{"vpc_ids": []string{""}, "filters": args{"state": "available"}}, "vpcs"},
		{"ec2_vpc_subnet_facts", args{"subnet_ids": none}, "subnets"},
		{"ec2_ami_facts", args{"image_ids": none}, "images"},
		{"ec2_ami_facts", args{"owners": "", "filters": args{"name": "*"}}, "images"},
		{"ec2_asg_facts", args{"name": "", "tags": args{"a": "b"}}, "results"},
		{"ec2_asg_facts", args{"tags": args{}}, "results"},
		{"iam_role_facts", args{"name": ""}, "iam_roles"},
		{"iam_role_facts", args{"path_prefix": ""}, "iam_roles"},
	} {
		t.Run(c.module, func(t *testing.T) {
			inWorld(t, func(w *world) {
				result := w.ok(c.module, c.task)
				w.hasJSON(result, c.key, "[]")
				w.warns(result, "is empty, so nothing matches")
				w.madeCalls(0)
			})
		})
	}
}

func TestAnEmptyFilterValueIsSent(t *testing.T) {
	inWorld(t, func(w *world) {
		w.hasJSON(w.ok("ec2_vpc_subnet_facts", args{"filters": args{"vpc-id": ""}}), "subnets", "[]")
		w.madeCalls(1)
	})
}

func TestAnUnknownIDFailsOnlyUnderTheOldName(t *testing.T) {
	inWorld(t, func(w *world) {
		for _, c := range []struct{ stem, option, key, known string }{
			{"ec2_instance", "instance_ids", "instances", w.ids.InstanceIDs[0]},
			{"ec2_vpc_net", "vpc_ids", "vpcs", w.ids.VPCID},
			{"ec2_vpc_subnet", "subnet_ids", "subnets", w.ids.SubnetIDs[0]},
		} {
			module := c.stem + "_facts"
			prefix, _, _ := strings.Cut(c.known, "-")
			unknown := prefix + "-0123456789abcdef0"
			w.fails(module, calledAs(module).With(args{c.option: unknown}), ".NotFound")

			today := calledAs("amazon.aws." + c.stem + "_info")
			w.hasJSON(w.ok(module, today.With(args{c.option: unknown})), c.key, "[]")
			found := w.ok(module, today.With(args{c.option: []string{unknown, c.known}}))
			w.has(found, c.key+".#."+strings.TrimSuffix(c.option, "s"), []string{c.known})
		}
	})
}
