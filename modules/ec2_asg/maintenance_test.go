package ec2asg

import "testing"

func TestMaintenancePolicy(t *testing.T) {
	const low, high = "min_healthy_percentage", "max_healthy_percentage"
	policy := func(settings args) args { return args{"instance_maintenance_policy": settings} }
	inWorld(t, func(w *world) {
		w.create(1, policy(args{low: 90, high: 120}))
		w.unchanged(policy(args{}))
		w.unchanged(policy(args{low: "90"}))
		w.fails(policy(args{low: 10}), "would be 10 to 120 percent")
		w.fails(policy(args{high: 99}), "would be 90 to 99 percent")
		w.fails(policy(args{low: -1, high: 120}), "-1 removes the whole policy")
		w.equal("writes", w.Writes(), 0)

		result := w.converges(policy(args{high: 150}))
		w.equal("merged", result.Get("instance_maintenance_policy"), `{"max_healthy_percentage":150,"min_healthy_percentage":90}`)
		w.equal("removed", w.converges(policy(args{low: -1})).Get("instance_maintenance_policy").Exists(), false)
		w.fails(policy(args{low: 50}), "needs both")
		w.converges(policy(args{low: 0, high: 100}))
	})
}
