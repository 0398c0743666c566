package asgx

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// Sizes are a group's minimum size, desired capacity and maximum size.
type Sizes struct{ Min, Desired, Max int32 }

// SizesOf returns the sizes of a group.
func SizesOf(g *types.AutoScalingGroup) Sizes {
	return Sizes{Min: aws.ToInt32(g.MinSize), Desired: aws.ToInt32(g.DesiredCapacity), Max: aws.ToInt32(g.MaxSize)}
}

func (s Sizes) String() string {
	return fmt.Sprintf("min %d, desired %d, max %d", s.Min, s.Desired, s.Max)
}

// Valid reports whether AWS would accept the sizes.
func (s Sizes) Valid() bool { return 0 <= s.Min && s.Min <= s.Desired && s.Desired <= s.Max }

// SizeChange holds the sizes to set. Nil leaves one alone.
type SizeChange struct{ Min, Desired, Max *int32 }

// DiffSizes returns the change that leads from some sizes to others.
func DiffSizes(from, to Sizes) SizeChange {
	var change SizeChange
	if to.Min != from.Min {
		change.Min = &to.Min
	}
	if to.Desired != from.Desired {
		change.Desired = &to.Desired
	}
	if to.Max != from.Max {
		change.Max = &to.Max
	}
	return change
}

// Resize sends only the sizes that differ, so that it does not undo concurrent scaling.
func Resize(ctx context.Context, api *autoscaling.Client, name string, from, to Sizes) error {
	if from == to {
		return nil
	}
	change := DiffSizes(from, to)
	_, err := api.UpdateAutoScalingGroup(ctx, &autoscaling.UpdateAutoScalingGroupInput{
		AutoScalingGroupName: &name,
		MinSize:              change.Min,
		DesiredCapacity:      change.Desired,
		MaxSize:              change.Max,
	})
	if err != nil {
		return fmt.Errorf("set %v: %w", to, err)
	}
	return nil
}
