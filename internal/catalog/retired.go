package catalog

import "strings"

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

// Successor says what to use in place of an AWS module that was removed and that nothing routes, or returns "".
func Successor(name string) string {
	switch name {
	case "aws_s3_bucket_facts":
		return "amazon.aws.s3_bucket_info, and register its result"
	case "cloudformation_facts", "lambda_facts":
		return "amazon.aws." + strings.TrimSuffix(name, "facts") + "info, and register its result"
	case "cloudfront_facts":
		return "community.aws.cloudfront_distribution_info, and register its result"
	case "ecs_service_facts", "efs_facts":
		return "community.aws." + strings.TrimSuffix(name, "facts") + "info, and register its result"
	case "ec2_ami_search":
		return "ec2_ami_info"
	case "ec2_vpc":
		return "amazon.aws.ec2_vpc_net, with ec2_vpc_subnet, ec2_vpc_igw and ec2_vpc_route_table"
	case "ec2_vpc_dhcp_options":
		return "amazon.aws.ec2_vpc_dhcp_option"
	case "ec2_vpc_dhcp_options_facts":
		return "amazon.aws.ec2_vpc_dhcp_option_info"
	case "iam":
		return "iam_role, amazon.aws.iam_user or amazon.aws.iam_group"
	case "rds":
		return "amazon.aws.rds_instance, or rds_instance_info or rds_instance_snapshot"
	case "s3":
		return "amazon.aws.s3_object, or s3_bucket for a bucket"
	}
	return ""
}
