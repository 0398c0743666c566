package ec2cluster

import "testing"

func TestTheOwnerRecordGoesWithTheLastGroup(t *testing.T) {
	inWorld(t, func(w *world) {
		w.ok("provision")
		before := w.Count("DeleteTags")
		w.ok("destroy demo")
		w.equal("calls to delete a tag", w.Count("DeleteTags")-before, 0)
	})
}
