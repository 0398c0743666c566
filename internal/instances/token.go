package instances

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// EC2 launches only once for one client token. A task that names or counts its
// instances numbers its launches, and makes each token from its selection and
// that number: ansiblego-<digest>-0, then -1, and so on. A rerun whose search
// does not show the last launch yet arrives at the same token, and so gets the same instances.
//
// The rest of the request stays out of the digest. If user data changes with each
// run, EC2 refuses the repeated token, and that too says that the launch has been made.
//
// Tokens are stored with users' instances. A change to their form costs the protection across an upgrade.

// tokenPrefix starts each token of a selection.
func (s *Selection) tokenPrefix() string {
	var parts []string
	for _, filter := range s.Filters {
		parts = append(parts, fmt.Sprintf("%q%q", *filter.Name, slices.Sorted(slices.Values(filter.Values))))
	}
	slices.Sort(parts)
	digest := sha256.Sum256(fmt.Appendf(nil, "%q%q", parts, s.Tags))
	return fmt.Sprintf("ansiblego-%x-", digest[:16])
}

// launchNumber returns the number in an instance's token, if a task with this prefix launched it.
func launchNumber(i *types.Instance, prefix string) (number int, ours bool) {
	suffix, ours := strings.CutPrefix(aws.ToString(i.ClientToken), prefix)
	number, err := strconv.Atoi(suffix)
	return number, ours && err == nil
}

// nextLaunchNumber is past every launch that the search shows, terminated instances included.
func nextLaunchNumber(found []*types.Instance, prefix string) int {
	next := 0
	for _, i := range found {
		if number, ours := launchNumber(i, prefix); ours {
			next = max(next, number+1)
		}
	}
	return next
}
