package ec2asg

import "testing"

func TestHealthCheckTypes(t *testing.T) {
	for _, c := range []struct {
		live  string
		given any
		want  string // empty for no change
	}{
		{"EC2", "ELB", "ELB"},
		{"ELB", "EC2", "EC2"},
		{"EC2", "ELB, EBS", "EBS,ELB"},
		{"EC2", []string{"EC2", "EBS"}, "EBS"},
		{"ELB,EBS", []string{"EBS", "ELB"}, ""},
		{"ELB,EBS", "EC2,EBS,ELB", ""},
		{"ELB,EBS", "ELB", ""},
		{"EBS", "ELB", "EBS,ELB"},
		{"EBS", "EC2", ""},
		{"ELB,EBS", "EC2", "EBS"},
		{"ELB,EBS", "EC2,ELB", "ELB"},
		{"ELB,EBS", "EBS", "EBS"},
		{"ELB,VPC_LATTICE", []string{}, "EC2"},
	} {
		inWorld(t, func(w *world) {
			w.create(0, nil).HealthCheckType = &c.live
			task := args{"health_check_type": c.given}
			if c.want == "" {
				w.unchanged(task)
				return
			}
			w.equal(c.live, w.converges(task).Get("healthcheck_type"), c.want)
		})
	}
	inWorld(t, func(w *world) {
		w.equal("at creation", *w.create(0, args{"health_check_type": "ELB,EBS"}).HealthCheckType, "EBS,ELB")
		w.fails(args{"health_check_type": "ELB,EFS"}, "no match for: EFS")
	})
}
