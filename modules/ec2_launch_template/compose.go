package ec2launchtemplate

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// compose returns the version that a task's settings make of the source version.
// EC2 stores nearly any mix of settings and refuses it only at launch. So an
// inherited setting gives way to a given one that excludes it, and other clashes are errors.
func compose(source data, given request) (data, error) {
	groups, err := chooseSecurityGroups(source, given.data)
	if err != nil {
		return data{}, err
	}
	d := overlay(source, given.tree)
	if err := placeSecurityGroups(&d, groups); err != nil {
		return data{}, err
	}
	reconcileInstanceType(&d, source, given.data)
	err = errors.Join(
		reconcileInterfaces(d.NetworkInterfaces),
		reconcileVolumes(d.BlockDeviceMappings),
		reconcilePlacement(d.Placement, given),
		reconcileMarket(&d, given),
		checkProcessor(d),
		checkMetadataTags(d),
	)
	return withoutEmpty(d), err
}

// burstable matches t2.micro and t4g.small, but not trn1.2xlarge.
var burstable = regexp.MustCompile(`^t\d`)

func reconcileInstanceType(d *data, source, given data) {
	if given.InstanceType == "" {
		return
	}
	d.InstanceRequirements = nil
	leavesBurstable := burstable.MatchString(string(source.InstanceType)) && !burstable.MatchString(string(given.InstanceType))
	if leavesBurstable && given.CreditSpecification == nil {
		d.CreditSpecification = nil
	}
}

func reconcilePlacement(p *types.LaunchTemplatePlacementRequest, given request) error {
	asked := given.data.Placement
	if p == nil || asked == nil {
		return nil
	}
	if asked.AvailabilityZone != nil {
		p.AvailabilityZoneId = nil
	}
	if asked.GroupName != nil {
		p.GroupId = nil
		if *asked.GroupName == "" {
			p.PartitionNumber = nil
		}
	}
	namesHost := aws.ToString(asked.HostId) != ""
	leavesHosts := asked.Tenancy != "" && asked.Tenancy != types.TenancyHost
	switch {
	case namesHost && leavesHosts:
		return fmt.Errorf("placement: host_id needs tenancy host, not %s", asked.Tenancy)
	case namesHost:
		p.HostResourceGroupArn = nil
		if p.Tenancy != "" {
			p.Tenancy = types.TenancyHost
		}
	case leavesHosts:
		p.HostId = nil
		p.HostResourceGroupArn = nil
		p.Affinity = asked.Affinity
	}
	return nil
}

func reconcileMarket(d *data, given request) error {
	if given.onDemand {
		d.InstanceMarketOptions = nil
	}
	market := d.InstanceMarketOptions
	if market == nil {
		return nil
	}
	var asked types.LaunchTemplateSpotMarketOptionsRequest
	if m := given.data.InstanceMarketOptions; m != nil && m.SpotOptions != nil {
		asked = *m.SpotOptions
	}
	if market.MarketType == "" {
		market.MarketType = types.MarketTypeSpot
	}
	if market.MarketType != types.MarketTypeSpot {
		if !isEmpty(asked) {
			return fmt.Errorf("spot_options needs market_type spot, not %s", market.MarketType)
		}
		market.SpotOptions = nil
		return nil
	}
	if aws.ToBool(d.DisableApiTermination) {
		return errors.New("a Spot instance cannot have disable_api_termination; set it to false")
	}
	if market.SpotOptions == nil {
		return nil
	}
	return reconcileSpot(market.SpotOptions, asked)
}

// reconcileSpot keeps to the two kinds of request that EC2 has: a one-time request
// whose instance terminates, and a persistent one whose instance stops or hibernates.
func reconcileSpot(spot *types.LaunchTemplateSpotMarketOptionsRequest, asked types.LaunchTemplateSpotMarketOptionsRequest) error {
	if spot.MaxPrice != nil {
		if price, err := strconv.ParseFloat(*spot.MaxPrice, 64); err != nil || !(price >= 0.001) {
			return fmt.Errorf(`max_price must be a number of at least 0.001, or "" for no limit, but is %q`, *spot.MaxPrice)
		}
	}
	switch {
	case asked.SpotInstanceType == "" && survives(*spot):
		spot.SpotInstanceType = types.SpotInstanceTypePersistent
	case asked.SpotInstanceType == "" && asked.InstanceInterruptionBehavior != "" && isPersistent(*spot):
		spot.SpotInstanceType = types.SpotInstanceTypeOneTime
	case asked.InstanceInterruptionBehavior == "" && !isPersistent(*spot) && survives(*spot):
		spot.InstanceInterruptionBehavior = types.InstanceInterruptionBehaviorTerminate
	}
	if isPersistent(*spot) != survives(*spot) {
		return errors.New("spot_instance_type persistent goes with instance_interruption_behavior stop or hibernate, and one-time with terminate")
	}
	if !isPersistent(*spot) {
		spot.ValidUntil = nil
	}
	return nil
}

func isPersistent(spot types.LaunchTemplateSpotMarketOptionsRequest) bool {
	return spot.SpotInstanceType == types.SpotInstanceTypePersistent
}

// survives reports whether an interrupted instance is kept.
func survives(spot types.LaunchTemplateSpotMarketOptionsRequest) bool {
	behavior := spot.InstanceInterruptionBehavior
	return behavior != "" && behavior != types.InstanceInterruptionBehaviorTerminate
}

func checkProcessor(d data) error {
	if len(d.ElasticGpuSpecifications) > 0 { //nolint:staticcheck // it is deprecated, which is the point
		return errors.New("EC2 no longer launches instances with Elastic Graphics; set elastic_gpu_specifications to []")
	}
	if cpu := d.CpuOptions; cpu != nil && (cpu.CoreCount == nil) != (cpu.ThreadsPerCore == nil) {
		return errors.New("cpu_options needs both core_count and threads_per_core")
	}
	return nil
}

// metadataTagName is what the EC2 User Guide allows under "View tags for your EC2 instances using instance metadata".
var metadataTagName = regexp.MustCompile(`^[a-zA-Z0-9+\-=.,_:@]+$`)

func checkMetadataTags(d data) error {
	if d.MetadataOptions == nil || d.MetadataOptions.InstanceMetadataTags != types.LaunchTemplateInstanceMetadataTagsStateEnabled {
		return nil
	}
	for _, spec := range d.TagSpecifications {
		for _, tag := range spec.Tags {
			if name := aws.ToString(tag.Key); spec.ResourceType == types.ResourceTypeInstance && !metadataTagName.MatchString(name) {
				return fmt.Errorf("with instance_metadata_tags enabled, an instance's tag names can hold only letters, digits and + - = . , _ : @ but one is %q", name)
			}
		}
	}
	return nil
}
