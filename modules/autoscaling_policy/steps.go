package autoscalingpolicy

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ansiblego/ansible-go-aws/internal/sorting"
)

type stepOptions struct {
	Lower      *float64 `arg:"lower_bound,omitempty" doc:"Where the step starts, relative to the alarm's threshold. Omitted, it has no lower end."`
	Upper      *float64 `arg:"upper_bound,omitempty" doc:"Where the step ends, relative to the alarm's threshold. Omitted, it has no upper end."`
	Adjustment int32    `arg:"scaling_adjustment,required" doc:"By how much to scale."`
}

func stepsOf(given []stepOptions) []types.StepAdjustment {
	steps := []types.StepAdjustment{}
	for _, step := range given {
		steps = append(steps, types.StepAdjustment{
			MetricIntervalLowerBound: step.Lower,
			MetricIntervalUpperBound: step.Upper,
			ScalingAdjustment:        &step.Adjustment,
		})
	}
	return steps
}

func lowerBound(step types.StepAdjustment) float64 {
	return *cmp.Or(step.MetricIntervalLowerBound, new(math.Inf(-1)))
}

func upperBound(step types.StepAdjustment) float64 {
	return *cmp.Or(step.MetricIntervalUpperBound, new(math.Inf(1)))
}

func sortedSteps(steps []types.StepAdjustment) []types.StepAdjustment {
	return sorting.SortedFunc(slices.Values(steps), func(a, b types.StepAdjustment) int {
		return cmp.Compare(lowerBound(a), lowerBound(b))
	})
}

// checkSteps applies the rules in AWS's description of StepAdjustment. There is at least one step.
func checkSteps(steps []types.StepAdjustment) error {
	steps = sortedSteps(steps)
	for i, step := range steps {
		lower, upper := lowerBound(step), upperBound(step)
		switch {
		case step.MetricIntervalLowerBound == nil && step.MetricIntervalUpperBound == nil:
			return errors.New("each step needs lower_bound or upper_bound")
		case lower >= upper:
			return fmt.Errorf("lower_bound %v must be below upper_bound %v", lower, upper)
		case i > 0 && upperBound(steps[i-1]) < lower:
			return fmt.Errorf("no step covers the gap from %v to %v", upperBound(steps[i-1]), lower)
		case i > 0 && upperBound(steps[i-1]) > lower:
			return fmt.Errorf("two steps overlap from %v to %v", lower, min(upper, upperBound(steps[i-1])))
		}
	}
	lowest := steps[0].MetricIntervalLowerBound
	if lowest != nil && *lowest < 0 {
		return fmt.Errorf("no step covers what lies below %v: the lowest step must have no lower_bound", *lowest)
	}
	highest := steps[len(steps)-1].MetricIntervalUpperBound
	if highest != nil && *highest > 0 {
		return fmt.Errorf("no step covers what lies above %v: the highest step must have no upper_bound", *highest)
	}
	return nil
}
