// Package cluster runs a cluster's node groups from first launch to removal. It
// is the logic behind playbooks/, which docs/playbooks.md describes.
//
// It decides what changes and when. Modules such as ec2_asg and ec2_lc
// make the changes, while this run holds the cluster's owner record.
package cluster

import (
	"slices"
	"time"
)

// Spec is the cluster file, as the playbooks' cluster_settings filter completes it.
type Spec struct {
	Name            string      `arg:"name,required" doc:"Name of the cluster."`
	VPC             string      `arg:"vpc,required" doc:"Name tag or id of its VPC."`
	WaitTimeout     int32       `arg:"wait_timeout" default:"900" min:"0" doc:"Seconds allowed for each wait."`
	InventoryPrefix string      `arg:"inventory_prefix" doc:"Start of the name of every inventory group. Without it, there are groups named for the cluster, and plain ones such as current_nodes."`
	NodeGroups      []NodeGroup `arg:"node_groups,required" doc:"The node groups."`
}

// NodeGroup is one entry of the cluster file. A nil setting leaves the live one alone, and a new generation inherits it.
type NodeGroup struct {
	Name        string `arg:"name,required" doc:"Name of the node group."`
	MinSize     int32  `arg:"min_size,required" min:"0" doc:"Fewest nodes."`
	MaxSize     int32  `arg:"max_size,required" min:"0" doc:"Most nodes."`
	InitialSize int32  `arg:"initial_size" default:"0" min:"0" doc:"Desired capacity of the first generation, if above min_size."`
	Canary      bool   `arg:"canary" default:"false" doc:"Whether an upgrade starts with one node, and grows only once that node is healthy."`

	Image           Image            `arg:"image,required" doc:"The image of a new generation."`
	InstanceTypes   []string         `arg:"instance_types,required" doc:"Instance types, in order of priority."`
	Spot            map[string]any   `arg:"spot" doc:"The instances_distribution of ec2_asg. Empty for On-Demand nodes only."`
	SecurityGroups  []string         `arg:"security_groups,required" doc:"Names or ids, within the VPC."`
	KeyName         *string          `arg:"key_name" doc:"The SSH key pair. Empty for none."`
	PublicIP        *bool            `arg:"public_ip" doc:"Whether nodes get a public address."`
	MetadataOptions map[string]any   `arg:"metadata_options" doc:"As in ec2_lc."`
	Volumes         []map[string]any `arg:"volumes" doc:"As in ec2_lc."`
	Template        *string          `arg:"user_data_template" doc:"Empty for no user data. With any other value, the option user_data must hold the rendered text."`

	InstanceProfile string         `arg:"instance_profile" doc:"An existing instance profile, in place of a role of the node group's own."`
	ManagedPolicies []string       `arg:"managed_policies" doc:"The role's managed policies; others are detached."`
	Policy          map[string]any `arg:"policy" doc:"The role's inline policy. An empty one removes it."`

	Subnets             []string          `arg:"subnets,required" doc:"Name tags or ids, within the VPC."`
	Tags                map[string]string `arg:"tags" doc:"Tags of the group and its nodes."`
	TargetGroups        []string          `arg:"target_group_arns" doc:"Target groups; others are detached."`
	LoadBalancers       []string          `arg:"load_balancers" doc:"Classic load balancers; others are detached."`
	HealthCheckType     string            `arg:"health_check_type" choices:"EC2,ELB" doc:"Where Auto Scaling takes health from."`
	HealthCheckPeriod   *int32            `arg:"health_check_period" min:"0" doc:"Seconds before a new node's health counts."`
	TerminationPolicies []string          `arg:"termination_policies" doc:"How AWS picks nodes at scale-in."`

	// A rule that leaves these lists is deleted, even if the whole list does.
	Policies  []map[string]any `arg:"scaling_policies" doc:"Options of autoscaling_policy, each with an optional list, alarms, of options of cloudwatch_metric_alarm. $GROUP stands for the group's name."`
	Schedules []map[string]any `arg:"scheduled_actions" doc:"Options of autoscaling_scheduled_action."`
	Hooks     []map[string]any `arg:"lifecycle_hooks" doc:"Options of autoscaling_lifecycle_hook."`
}

// Image is an image's id, or what the newest image is picked by.
type Image struct {
	ID    string            `arg:"id" doc:"One image, in place of the other keys."`
	Name  string            `arg:"name" doc:"Name, which may hold * and ?."`
	Tags  map[string]string `arg:"tags" doc:"Tags that it must have."`
	Owner string            `arg:"owner" default:"self" doc:"Its owner."`
}

func (s *Spec) timeout() time.Duration { return time.Duration(s.WaitTimeout) * time.Second }

// nodeGroup returns nil for a node group that is not in the file.
func (s *Spec) nodeGroup(name string) *NodeGroup {
	for i := range s.NodeGroups {
		if s.NodeGroups[i].Name == name {
			return &s.NodeGroups[i]
		}
	}
	return nil
}

func (s *Spec) nodeGroupNames() []string {
	var names []string
	for _, n := range s.NodeGroups {
		names = append(names, n.Name)
	}
	return names
}

// balancers returns the load balancers and target groups that the file lists.
func (n *NodeGroup) balancers() []string { return slices.Concat(n.LoadBalancers, n.TargetGroups) }

// mixed reports whether the group needs a mixed instances policy.
func (n *NodeGroup) mixed() bool { return len(n.InstanceTypes) > 1 || len(n.Spot) > 0 }
