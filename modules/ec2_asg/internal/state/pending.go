package state

import (
	"github.com/ansiblego/ansible-go-aws/internal/sets"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// Pending says that a read still shows the group as it was before the writes. It is empty once
// the read shows anything else, since someone may have made another change meanwhile.
func Pending(have, want, now *Group) string {
	before := fingerprint(have)
	if before == fingerprint(want) || before != fingerprint(now) {
		return ""
	}
	return "AWS does not show the change yet"
}

// fingerprint covers the settings that later tasks act on, and that a lagging read must not hide.
func fingerprint(g *Group) string {
	return string(ansiblemod.Marshal([]any{
		g.Sizes(),
		g.Source().Request(),
		g.UserTags(),
		sets.Sorted(g.Balancers()),
		g.HealthCheckTypes(),
		g.Pool(),
		g.Maintenance(),
		g.ASG.PlacementGroup,
	}))
}
