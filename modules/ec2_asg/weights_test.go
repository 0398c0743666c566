package ec2asg

import (
	"testing"
	"time"
)

func TestWeights(t *testing.T) {
	const weights = "mixed_instances_policy_full.launch_template.overrides.#.weighted_capacity"
	inWorld(t, func(w *world) {
		w.AddTemplate("node", "ami-1")
		w.create(0, nodeTemplate.With(mixed(args{"instance_types": "m5.large,m5.xlarge", "weighted_capacity": args{"m5.large": 1, "m5.xlarge": "2"}})))
		w.unchanged(mixed(args{"instance_types": "m5.large,m5.xlarge", "weighted_capacity": args{}}))
		w.fails(mixed(args{"instance_types": "m5.large,c5.large"}), "lacks a weight for c5.large")
		w.fails(mixed(args{"weighted_capacity": args{"m5.large": 0}}), "lacks a weight for m5.large")
		w.fails(mixed(args{"weighted_capacity": args{"c5.large": 1}}), "names c5.large, which instance_types does not hold")
		w.fails(mixed(args{"weighted_capacity": args{"m5.large": 1000}}), "at most 999")
		w.equal("writes", w.Writes(), 0)

		w.equal("reordered", w.converges(mixed(args{"instance_types": "m5.xlarge,m5.large"})).Get(weights), `["2","1"]`)
		w.equal("added", w.converges(mixed(args{"instance_types": "m5.xlarge,c5.large", "weighted_capacity": args{"c5.large": 3}})).Get(weights), `["2","3"]`)
		w.equal("removed", w.converges(mixed(args{"weighted_capacity": args{"m5.xlarge": 0, "c5.large": 0}})).Get(weights), "[]")
	})
}

func TestNewWeightsCostNoInstance(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddTemplate("node", "ami-1")
		w.create(4, nodeTemplate.With(mixed(args{"instance_types": "m5.xlarge"})))
		serving := w.ids()
		task := mixed(args{"weighted_capacity": args{"m5.xlarge": 4}})
		w.fails(task, "give desired_capacity in the new unit")
		task = task.With(args{"desired_capacity": 16, "max_size": 16})
		w.fails(task.With(args{"replace_all_instances": true}), "in a task of its own")
		w.converges(task)
		w.equal("instances", w.ids(), serving)
	})
}

// Most tasks state desired_capacity, so its presence does not show that anyone converted it.
func TestFirstWeightsNeedANewDesiredCapacity(t *testing.T) {
	inWorld(t, func(w *world) {
		w.AddTemplate("node", "ami-1")
		w.create(4, nodeTemplate.With(mixed(args{"instance_types": "m5.xlarge"})))
		w.fails(mixed(args{"weighted_capacity": args{"m5.xlarge": 4}}).With(args{"desired_capacity": 4}), "desired_capacity is still 4")
		w.equal("writes", w.Writes(), 0)
		w.converges(mixed(args{"weighted_capacity": args{"m5.xlarge": 1}}).With(args{"desired_capacity": 4}))
	})
}

func TestDetachingLowersTheCapacityByWeight(t *testing.T) {
	for _, byOne := range []bool{false, true} {
		inWorld(t, func(w *world) {
			w.DecrementsByOne = byOne
			w.AddTemplate("node", "ami-1")
			w.create(12, nodeTemplate.With(mixed(args{"instance_types": "m5.xlarge", "weighted_capacity": args{"m5.xlarge": 4}})))
			serving := w.ids()
			w.converges(args{"detach_instances": serving[0], "decrement_desired_capacity": true})
			w.pass(time.Hour)
			w.equal("desired capacity", w.sizes().Desired, 8)
			w.equal("instances", len(w.ids()), 2)
		})
	}
}
