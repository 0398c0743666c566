package rollout

import (
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
)

// RequestKey is the tag in which another task hands sizes to a running rollout.
// Only the owner writes the record, so a heartbeat cannot overwrite them.
const RequestKey = "ansiblego:rollout-sizes"

// In the tag, -1 is a size that is left alone.
const requestFormat = "v2 group=%s id=%s sizes=%d/%d/%d"

// Request holds the sizes that someone other than the rollout wants. Nil leaves one alone.
type Request asgx.SizeChange

func (r Request) count() int {
	n := 0
	for _, size := range []*int32{r.Min, r.Desired, r.Max} {
		if size != nil {
			n++
		}
	}
	return n
}

// Over returns the sizes with the request on top. A bound that it sets moves the other sizes as far as it must:
// min=5 over min 1, desired 2, max 4 gives 5, 5, 5.
func (r Request) Over(s asgx.Sizes) asgx.Sizes {
	if r.Min != nil {
		s.Min = *r.Min
		s.Max = max(s.Max, s.Min)
	}
	if r.Max != nil {
		s.Max = *r.Max
		s.Min = min(s.Min, s.Max)
	}
	if r.Desired != nil {
		s.Desired = *r.Desired
	}
	s.Desired = max(s.Min, min(s.Desired, s.Max))
	return s
}

func (r Request) text(g *types.AutoScalingGroup, id string) string {
	size := func(given *int32) int32 {
		if given == nil {
			return -1
		}
		return *given
	}
	return fmt.Sprintf(requestFormat, identity(g), id, size(r.Min), size(r.Desired), size(r.Max))
}

// findRequest returns the request in the group's tags, and its id, which is none if there is no request.
func findRequest(g *types.AutoScalingGroup) (id string, r Request) {
	var (
		group string
		sizes asgx.Sizes
	)
	_, err := fmt.Sscanf(tagOf(g, RequestKey), requestFormat, &group, &id, &sizes.Min, &sizes.Desired, &sizes.Max)
	if err != nil || group != identity(g) {
		return none, Request{}
	}
	given := func(size int32) *int32 {
		if size < 0 {
			return nil
		}
		return aws.Int32(size)
	}
	return id, Request{Min: given(sizes.Min), Desired: given(sizes.Desired), Max: given(sizes.Max)}
}
