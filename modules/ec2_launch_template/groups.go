package ec2launchtemplate

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
)

// resolve returns the number of the version that a group names.
func (s *state) resolve(version string) int64 {
	switch version {
	case asgx.LatestVersion:
		return s.latestNumber()
	case asgx.DefaultVersion:
		return s.defaultNumber()
	}
	n, _ := strconv.ParseInt(version, 10, 64)
	return n
}

// checkFollowers refuses a change after which a group that follows $Latest or
// $Default could launch nothing. Auto Scaling checks a template only when the group is updated.
func (k keeper) checkFollowers(ctx context.Context, have, want *state) error {
	newObstacle := func(use launchconfig.Use) string {
		if obstacle(have.data(have.resolve(use.Version)), use.Mixed) != "" {
			return ""
		}
		return obstacle(want.data(want.resolve(use.Version)), use.Mixed)
	}
	possible := []launchconfig.Use{
		{Version: asgx.LatestVersion}, {Version: asgx.LatestVersion, Mixed: true},
		{Version: asgx.DefaultVersion}, {Version: asgx.DefaultVersion, Mixed: true},
	}
	if !slices.ContainsFunc(possible, func(use launchconfig.Use) bool { return newObstacle(use) != "" }) {
		return nil // as for most changes, which so need no list of the groups
	}
	uses, err := launchconfig.ListUses(ctx, k.cfg)
	if err != nil {
		return fmt.Errorf("look for groups that could not launch from the changed %s: %w", k.subject(), err)
	}
	for _, use := range uses {
		if use.Leaving || !use.Names(have.template) {
			continue
		}
		if what := newObstacle(use); what != "" {
			return fmt.Errorf("group %s launches from version %s of %s, and Auto Scaling cannot use %s", use.Group, use.Version, k.subject(), what)
		}
	}
	return nil
}

// obstacle names a setting that EC2 can launch but a group cannot, or is empty. The source
// is "Create a launch template for an Auto Scaling group" in the Auto Scaling User Guide.
func obstacle(d data, mixedPolicy bool) string {
	if market := d.InstanceMarketOptions; market != nil && market.MarketType == types.MarketTypeSpot {
		if mixedPolicy {
			return "instance_market_options in a group with a mixed instances policy"
		}
		if spot := market.SpotOptions; spot != nil && (isPersistent(*spot) || spot.BlockDurationMinutes != nil) {
			return "a Spot request that is persistent or has a duration"
		}
	}
	for _, n := range d.NetworkInterfaces {
		if n.PrivateIpAddress != nil {
			return "a fixed private_ip_address"
		}
	}
	return ""
}
