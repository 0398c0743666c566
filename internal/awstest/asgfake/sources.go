package asgfake

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	as "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

var zones = awstest.Zones

// Template is a launch template, with one image for each version.
type Template struct {
	ID, Name string
	Images   []string
	Default  int
	Deleted  []int // versions; their numbers are not used again
	Tags     map[string]string
}

// AddConfiguration adds a launch configuration.
func (c *Cloud) AddConfiguration(name, image string) {
	c.Configurations[name] = types.LaunchConfiguration{LaunchConfigurationName: &name, ImageId: &image, CreatedTime: new(time.Now())}
}

// AddTemplate adds a launch template whose default is its first version.
func (c *Cloud) AddTemplate(name string, images ...string) *Template {
	t := &Template{ID: c.NextID("lt"), Name: name, Images: images, Default: 1}
	c.Templates = append(c.Templates, t)
	return t
}

func (c *Cloud) template(id, name *string) *Template {
	if c.FindTemplate != nil {
		return c.FindTemplate(id, name)
	}
	for _, t := range c.Templates {
		if t.ID == aws.ToString(id) || t.Name == aws.ToString(name) {
			return t
		}
	}
	return nil
}

// number is 0 for a version that does not exist.
func (t *Template) number(version *string) int {
	switch aws.ToString(version) {
	case "$Latest":
		return t.latest()
	case "$Default", "":
		return t.Default
	}
	if n, _ := strconv.Atoi(*version); n > 0 && n <= len(t.Images) && !slices.Contains(t.Deleted, n) {
		return n
	}
	return 0
}

func (t *Template) latest() int {
	n := len(t.Images)
	for slices.Contains(t.Deleted, n) {
		n--
	}
	return n
}

func (t *Template) spec(version string) *types.LaunchTemplateSpecification {
	return &types.LaunchTemplateSpecification{LaunchTemplateId: &t.ID, LaunchTemplateName: &t.Name, Version: &version}
}

func (c *Cloud) checkTemplate(given *types.LaunchTemplateSpecification) (*types.LaunchTemplateSpecification, error) {
	const lead = "You must use a valid fully-formed launch template. "
	if given == nil || (given.LaunchTemplateId == nil) == (given.LaunchTemplateName == nil) {
		return nil, invalid("Valid requests must contain either launchTemplateId or LaunchTemplateName")
	}
	switch t := c.template(given.LaunchTemplateId, given.LaunchTemplateName); {
	case t == nil || t.number(given.Version) == 0:
		return nil, invalid(lead + "The specified launch template or version does not exist.")
	case time.Now().Before(c.ProfileVisible):
		return nil, invalid(lead + "Value (node) for parameter iamInstanceProfile.name is invalid. Invalid IAM Instance Profile name")
	default:
		return t.spec(cmp.Or(aws.ToString(given.Version), "$Default")), nil
	}
}

func countTrue(conditions ...bool) (n int) {
	for _, condition := range conditions {
		if condition {
			n++
		}
	}
	return n
}

// setLaunchSource takes exactly one source, or none for a group that has one.
func (c *Cloud) setLaunchSource(g *types.AutoScalingGroup, in *as.UpdateAutoScalingGroupInput) (err error) {
	given := countTrue(in.LaunchConfigurationName != nil, in.LaunchTemplate != nil, in.MixedInstancesPolicy != nil)
	hasSource := g.LaunchConfigurationName != nil || g.LaunchTemplate != nil || g.MixedInstancesPolicy != nil
	if given == 0 && hasSource {
		return nil
	}
	if given != 1 {
		return invalid("Valid requests must contain either LaunchTemplate, LaunchConfigurationName, InstanceId or MixedInstancesPolicy parameter.")
	}
	g.LaunchConfigurationName = in.LaunchConfigurationName
	g.LaunchTemplate = nil
	g.MixedInstancesPolicy = nil
	switch {
	case in.LaunchTemplate != nil:
		g.LaunchTemplate, err = c.checkTemplate(in.LaunchTemplate)
	case in.MixedInstancesPolicy != nil:
		g.MixedInstancesPolicy, err = c.checkMixedPolicy(in.MixedInstancesPolicy)
	case c.Configurations[*in.LaunchConfigurationName].ImageId == nil:
		return invalid("Launch configuration name not found - %s", *in.LaunchConfigurationName)
	}
	return err
}

// checkMixedPolicy returns the policy as AWS stores it.
func (c *Cloud) checkMixedPolicy(given *types.MixedInstancesPolicy) (*types.MixedInstancesPolicy, error) {
	distribution, err := checkDistribution(given.InstancesDistribution)
	if err != nil {
		return nil, err
	}
	template := *cmp.Or(given.LaunchTemplate, &types.LaunchTemplate{})
	template.LaunchTemplateSpecification, err = c.checkTemplate(template.LaunchTemplateSpecification)
	if err != nil {
		return nil, err
	}
	if err := checkWeights(template.Overrides); err != nil {
		return nil, err
	}
	return &types.MixedInstancesPolicy{LaunchTemplate: &template, InstancesDistribution: distribution}, nil
}

// checkDistribution fills in the defaults of InstancesDistribution [G].
func checkDistribution(given *types.InstancesDistribution) (*types.InstancesDistribution, error) {
	d := *cmp.Or(given, &types.InstancesDistribution{})
	d.OnDemandAllocationStrategy = cmp.Or(d.OnDemandAllocationStrategy, new("prioritized"))
	d.OnDemandBaseCapacity = cmp.Or(d.OnDemandBaseCapacity, aws.Int32(0))
	d.OnDemandPercentageAboveBaseCapacity = cmp.Or(d.OnDemandPercentageAboveBaseCapacity, aws.Int32(100))
	d.SpotAllocationStrategy = cmp.Or(d.SpotAllocationStrategy, new("lowest-price"))
	d.SpotMaxPrice = nilIf("", d.SpotMaxPrice)
	if *d.SpotAllocationStrategy == "lowest-price" {
		d.SpotInstancePools = cmp.Or(d.SpotInstancePools, aws.Int32(2))
	} else if d.SpotInstancePools != nil {
		return nil, invalid("SpotInstancePools option is only available with the lowest-price allocation strategy.")
	}
	return &d, nil
}

func hasWeight(override types.LaunchTemplateOverrides) bool { return override.WeightedCapacity != nil }

// checkWeights wants a weight from 1 to 999 for every instance type, or for none (WeightedCapacity [G]).
func checkWeights(overrides []types.LaunchTemplateOverrides) error {
	if !slices.ContainsFunc(overrides, hasWeight) {
		return nil
	}
	for _, override := range overrides {
		if weight, _ := strconv.Atoi(aws.ToString(override.WeightedCapacity)); weight < 1 || weight > 999 {
			return invalid("If you specify WeightedCapacity for one instance type, you must specify a value from 1 to 999 for all of them.")
		}
	}
	return nil
}

func (c *Cloud) CreateLaunchConfiguration(in *as.CreateLaunchConfigurationInput) (*as.CreateLaunchConfigurationOutput, error) {
	if _, exists := c.Configurations[*in.LaunchConfigurationName]; exists {
		return nil, awstest.Refusal("AlreadyExists", "Launch Configuration by this name already exists")
	}
	stored := awstest.Copy[types.LaunchConfiguration](in)
	stored.CreatedTime = new(time.Now())
	stored.LaunchConfigurationARN = new(fmt.Sprintf("arn:aws:autoscaling:%s:%s:launchConfiguration:%s:launchConfigurationName/%s",
		awstest.Region, awstest.AccountID, c.NextUUID(), *in.LaunchConfigurationName))
	c.Configurations[*in.LaunchConfigurationName] = stored
	return &as.CreateLaunchConfigurationOutput{}, nil
}

// DeleteLaunchConfiguration leaves the instances that ran from it naming none.
func (c *Cloud) DeleteLaunchConfiguration(in *as.DeleteLaunchConfigurationInput) (*as.DeleteLaunchConfigurationOutput, error) {
	name := *in.LaunchConfigurationName
	if _, exists := c.Configurations[name]; !exists {
		return nil, invalid("Launch configuration name not found - %s", name)
	}
	for _, g := range c.Groups {
		if aws.ToString(g.LaunchConfigurationName) == name {
			return nil, awstest.Refusal("ResourceInUse", "Cannot delete launch configuration %s because it is attached to AutoScalingGroup %s", name, *g.AutoScalingGroupName)
		}
	}
	for _, g := range c.Groups {
		for _, i := range slices.Concat(g.Members, g.Warm, g.launching) {
			i.LaunchConfigurationName = nilIf(name, i.LaunchConfigurationName)
		}
	}
	delete(c.Configurations, name)
	return &as.DeleteLaunchConfigurationOutput{}, nil
}

func (c *Cloud) DescribeLaunchConfigurations(in *as.DescribeLaunchConfigurationsInput) (*as.DescribeLaunchConfigurationsOutput, error) {
	var found []types.LaunchConfiguration
	for _, name := range slices.Sorted(maps.Keys(c.Configurations)) {
		if len(in.LaunchConfigurationNames) == 0 || slices.Contains(in.LaunchConfigurationNames, name) {
			found = append(found, c.Configurations[name])
		}
	}
	found, next, err := page(found, in.NextToken, in.MaxRecords, 50)
	return &as.DescribeLaunchConfigurationsOutput{LaunchConfigurations: found, NextToken: next},
		cmp.Or(err, atMost(50, "launch configuration names", in.LaunchConfigurationNames))
}

// DescribeLaunchTemplates takes ids, names, or a filter whose values are names.
func (c *Cloud) DescribeLaunchTemplates(in *ec2.DescribeLaunchTemplatesInput) (*ec2.DescribeLaunchTemplatesOutput, error) {
	keys := slices.Concat(in.LaunchTemplateIds, in.LaunchTemplateNames)
	strict := len(keys) > 0
	for _, filter := range in.Filters {
		keys = append(keys, filter.Values...)
	}
	out := &ec2.DescribeLaunchTemplatesOutput{}
	for _, key := range keys {
		t := c.template(&key, &key)
		if t == nil && strict {
			return nil, awstest.Refusal("InvalidLaunchTemplateName.NotFoundException", "At least one of the launch templates specified in the request does not exist.")
		} else if t == nil {
			continue
		}
		described := ec2types.LaunchTemplate{
			LaunchTemplateId: &t.ID, LaunchTemplateName: &t.Name, DefaultVersionNumber: new(int64(t.Default)), LatestVersionNumber: new(int64(t.latest())),
		}
		for key, value := range t.Tags {
			described.Tags = append(described.Tags, ec2types.Tag{Key: &key, Value: &value})
		}
		out.LaunchTemplates = append(out.LaunchTemplates, described)
	}
	return out, nil
}

// DescribeLaunchTemplateVersions fails for a version that is named but does not exist ("Error codes for the Amazon EC2 API").
func (c *Cloud) DescribeLaunchTemplateVersions(in *ec2.DescribeLaunchTemplateVersionsInput) (*ec2.DescribeLaunchTemplateVersionsOutput, error) {
	t := c.template(in.LaunchTemplateId, in.LaunchTemplateName)
	if t == nil && in.LaunchTemplateId != nil {
		return nil, awstest.Refusal("InvalidLaunchTemplateId.NotFound", "The specified launch template does not exist.")
	} else if t == nil {
		return nil, awstest.Refusal("InvalidLaunchTemplateName.NotFoundException", "The specified launch template does not exist.")
	}
	var all []string
	for n := t.latest(); n > 0; n-- {
		if !slices.Contains(t.Deleted, n) {
			all = append(all, strconv.Itoa(n))
		}
	}
	out := &ec2.DescribeLaunchTemplateVersionsOutput{}
	for _, version := range orAll(in.Versions, all...) {
		n := t.number(&version)
		if n == 0 {
			return nil, awstest.Refusal("InvalidLaunchTemplateId.VersionNotFound", "Could not find launch template version %s", version)
		}
		out.LaunchTemplateVersions = append(out.LaunchTemplateVersions, ec2types.LaunchTemplateVersion{
			LaunchTemplateId: &t.ID, LaunchTemplateName: &t.Name, VersionNumber: new(int64(n)), DefaultVersion: new(n == t.Default),
			LaunchTemplateData: &ec2types.ResponseLaunchTemplateData{ImageId: new(t.Images[n-1])},
		})
	}
	return out, nil
}

func (c *Cloud) DescribeAvailabilityZones(*ec2.DescribeAvailabilityZonesInput) (*ec2.DescribeAvailabilityZonesOutput, error) {
	out := &ec2.DescribeAvailabilityZonesOutput{}
	for _, zone := range zones {
		out.AvailabilityZones = append(out.AvailabilityZones, ec2types.AvailabilityZone{ZoneName: &zone})
	}
	return out, nil
}
