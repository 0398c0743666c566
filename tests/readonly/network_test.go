package readonly

import "testing"

func TestVPCWithFiltersAsPythonText(t *testing.T) {
	inWorld(t, func(w *world) {
		result := w.ok("ec2_vpc_net_facts", args{"filters": "{'tag:Name': 'demo', }"})
		w.has(result, "vpcs.#.id", []string{w.ids.VPCID})
		w.hasJSON(result, "vpcs.0.tags", `{"Name":"demo"}`)
		w.hasJSON(result, "vpcs.0.[enable_dns_support,enable_dns_hostnames,classic_link_enabled]", "[true,false,false]")
	})
}

func TestVPCWhoseAttributesCannotBeRead(t *testing.T) {
	inWorld(t, func(w *world) {
		w.refuse("DescribeVpcAttribute", "InvalidVpcID.NotFound")
		result := w.ok("ec2_vpc_net_facts", args{"vpc_ids": w.ids.VPCID})
		w.hasJSON(result, "vpcs.0.enable_dns_support", "null")
		w.warns(result, w.ids.VPCID)
	})
}

func TestSecurityGroupFiltersTakeUnderscores(t *testing.T) {
	inWorld(t, func(w *world) {
		result := w.ok("ec2_group_facts", args{"filters": args{"vpc_id": w.ids.VPCID, "group_name": []string{"web", "nodes"}}})
		w.has(result, "security_groups.#.group_id", []string{w.ids.SecurityGroupIDs["nodes"], w.ids.SecurityGroupIDs["web"]})
		w.hasJSON(result, "security_groups.0.[tags,ip_permissions]", "[{},[]]")
	})
}
