package rollout

import (
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/asgx"
)

// Kind is the kind of a move.
type Kind string

const (
	Wait       Kind = "wait"
	Save       Kind = "save"      // write the record
	Configure  Kind = "configure" // set the new source
	Resize     Kind = "resize"
	Terminate  Kind = "terminate"
	Protect    Kind = "protect" // set or remove scale-in protection
	EmptyPool  Kind = "empty the warm pool"
	RefillPool Kind = "refill the warm pool"
	Restore    Kind = "restore" // put a good source back
	Finish     Kind = "finish"  // remove the record

	// read is no move, but its refusals are counted like theirs.
	read Kind = "read"
)

// Move is one call to AWS, or a wait. Each kind uses only its own fields.
type Move struct {
	Kind Kind
	// Report says what the move does, for the task's list of changes. It is empty for bookkeeping.
	Report string

	Duration  time.Duration                            // Wait
	Record    Record                                   // Save
	Settings  *autoscaling.UpdateAutoScalingGroupInput // Configure
	From      asgx.Sizes                               // Resize
	To        asgx.Sizes                               // Resize
	Instances []string                                 // Terminate, which takes one, and Protect
	Decrement bool                                     // Terminate
	Protected bool                                     // Protect
	Pool      types.WarmPoolConfiguration              // EmptyPool and RefillPool
	Source    asgx.Source                              // Restore
}

func waitMove(d time.Duration) Move { return Move{Kind: Wait, Duration: d} }

func resizeMove(from, to asgx.Sizes) Move {
	move := Move{Kind: Resize, From: from, To: to}
	if to.Desired > from.Desired {
		move.Report = fmt.Sprintf("raise the desired capacity to %d", to.Desired)
	}
	return move
}
