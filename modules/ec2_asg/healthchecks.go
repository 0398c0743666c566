package ec2asg

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// optionalChecks returns the health check types that can be turned off: all but EC2.
func optionalChecks(types []string) []string { return set(without(types, []string{"EC2"})) }

func (g *group) healthCheckTypes() []string { return commaSeparated(g.HealthCheckType) }

func (p *params) overlayHealthChecks(want *group) {
	if p.HealthCheckTypes == nil {
		return
	}
	live := optionalChecks(want.healthCheckTypes())
	wanted := optionalChecks(p.HealthCheckTypes)

	// Older playbooks can only say EC2 or ELB, so either of them alone says nothing about the other types.
	given := set(p.HealthCheckTypes)
	if len(given) == 1 && (given[0] == "EC2" || given[0] == "ELB") {
		wanted = set(append(wanted, without(live, []string{"ELB"})...))
	}
	if !slices.Equal(live, wanted) {
		// AWS takes EC2 only as the way to clear the others.
		want.HealthCheckType = aws.String(cmp.Or(strings.Join(wanted, ","), "EC2"))
	}
}
