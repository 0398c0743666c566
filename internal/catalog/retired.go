package catalog

// Renamed gives today's name for each *_facts module of Ansible 2.x that is not ours and was
// only renamed. Those that set facts, such as cloudformation_facts, are left out: their
// successors set none, so a playbook would go on with undefined or stale variables.
var Renamed = map[string]string{
	"aws_acm_facts":                  "community.aws.acm_certificate_info",
	"aws_caller_facts":               "amazon.aws.aws_caller_info",
	"aws_kms_facts":                  "amazon.aws.kms_key_info",
	"aws_region_facts":               "amazon.aws.aws_region_info",
	"aws_sgw_facts":                  "community.aws.storagegateway_info",
	"cloudwatchlogs_log_group_facts": "amazon.aws.cloudwatchlogs_log_group_info",
	"ec2_customer_gateway_facts":     "community.aws.ec2_customer_gateway_info",
	"ec2_eip_facts":                  "amazon.aws.ec2_eip_info",
	"ec2_eni_facts":                  "amazon.aws.ec2_eni_info",
	"ec2_facts":                      "amazon.aws.ec2_metadata_facts",
	"ec2_placement_group_facts":      "amazon.aws.ec2_placement_group_info",
	"ec2_snapshot_facts":             "amazon.aws.ec2_snapshot_info",
	"ec2_vol_facts":                  "amazon.aws.ec2_vol_info",
	"ec2_vpc_dhcp_option_facts":      "amazon.aws.ec2_vpc_dhcp_option_info",
	"ec2_vpc_endpoint_facts":         "amazon.aws.ec2_vpc_endpoint_info",
	"ec2_vpc_igw_facts":              "amazon.aws.ec2_vpc_igw_info",
	"ec2_vpc_nacl_facts":             "amazon.aws.ec2_vpc_nacl_info",
	"ec2_vpc_nat_gateway_facts":      "amazon.aws.ec2_vpc_nat_gateway_info",
	"ec2_vpc_peering_facts":          "amazon.aws.ec2_vpc_peering_info",
	"ec2_vpc_route_table_facts":      "amazon.aws.ec2_vpc_route_table_info",
	"ec2_vpc_vgw_facts":              "amazon.aws.ec2_vpc_vgw_info",
	"ec2_vpc_vpn_facts":              "amazon.aws.ec2_vpc_vpn_info",
	"ecs_taskdefinition_facts":       "community.aws.ecs_taskdefinition_info",
	"elasticache_facts":              "community.aws.elasticache_info",
	"elb_target_facts":               "community.aws.elb_target_info",
	"iam_cert_facts":                 "community.aws.iam_server_certificate_info",
	"iam_mfa_device_facts":           "amazon.aws.iam_mfa_device_info",
	"iam_server_certificate_facts":   "community.aws.iam_server_certificate_info",
	"rds_instance_facts":             "amazon.aws.rds_instance_info",
	"rds_snapshot_facts":             "amazon.aws.rds_snapshot_info",
	"redshift_facts":                 "community.aws.redshift_info",
	"route53_facts":                  "amazon.aws.route53_info",
}
