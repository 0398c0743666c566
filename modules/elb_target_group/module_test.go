package elbtargetgroup

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/elbv2fake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = ansiblemodtest.Args

var web = args{"name": "web", "state": "present", "protocol": "http", "port": "80", "vpc_id": "vpc-1", "target_type": "ip"}

func addresses(from, count int) args {
	var targets []args
	for i := from; i < from+count; i++ {
		targets = append(targets, args{"Id": fmt.Sprintf("10.0.%d.%d", i/250, i%250+1)})
	}
	return args{"targets": targets}
}

func TestAnEditWritesOnlyWhatDiffers(t *testing.T) {
	for name, c := range map[string]struct {
		change        args
		writes, fails string
	}{
		"targets omitted":      {},
		"empty tags":           {change: args{"tags": args{}}},
		"codes reordered":      {change: args{"successful_response_codes": "302, 200"}},
		"not for HTTP":         {change: args{"deregistration_connection_termination": false}},
		"targets kept":         {change: addresses(5, 1).With(args{"modify_targets": false})},
		"purged tags":          {change: args{"tags": args{}, "purge_tags": true}, writes: "RemoveTags"},
		"no targets":           {change: args{"targets": []args{}}, writes: "DeregisterTargets"},
		"a target's port":      {change: args{"targets": []args{{"Id": "10.0.0.1", "Port": "81"}}}, writes: "RegisterTargets DeregisterTargets"},
		"many targets":         {change: addresses(0, 1000), writes: strings.TrimSpace(strings.Repeat("RegisterTargets ", 5))},
		"the check's port":     {change: args{"health_check_port": 81}, writes: "ModifyTargetGroup"},
		"stickiness off":       {change: args{"stickiness_enabled": false}, writes: "ModifyTargetGroupAttributes"},
		"deleted by name":      {change: args{"state": "absent"}, writes: "DeleteTargetGroup"},
		"UDP":                  {change: web.With(args{"name": "dns", "protocol": "udp"}), writes: "CreateTargetGroup"},
		"another kind":         {change: args{"target_type": "instance", "tags": args{"b": 1}}, fails: "cannot change"},
		"an empty target id":   {change: args{"targets": []args{{"Id": " "}}}, fails: "Id is empty"},
		"a host name":          {change: args{"targets": []args{{"Id": "web-1"}}, "tags": args{"b": 1}}, fails: "must be one IP address"},
		"checks overlap":       {change: args{"health_check_interval": 5}, fails: "must be less than"},
		"a misspelt cookie":    {change: args{"stickiness_type": "cookie", "health_check_port": 81}, fails: "lb_cookie or app_cookie"},
		"a cookie for TCP":     {change: web.With(args{"name": "ssh", "protocol": "tcp", "stickiness_type": "lb_cookie"}), fails: "must be source_ip"},
		"HTTP routing for TCP": {change: web.With(args{"name": "ssh", "protocol": "tcp", "load_balancing_algorithm_type": "round_robin"}), fails: "only for HTTP"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				a := awstest.New()
				elbv2fake.Of(a).Lag = 3 * time.Second
				m := a.Bind(Module)
				first := args{"tags": args{"a": 1}, "stickiness_enabled": true, "successful_response_codes": "200,302"}
				ansiblemodtest.Converges(t, m, web.With(addresses(0, 1)).With(first), a.Writes)
				from := len(a.Calls)
				task := args{"name": "web", "state": "present"}.With(c.change)
				switch {
				case c.fails != "":
					ansiblemodtest.Fails(t, m, task, c.fails)
				case c.writes != "":
					ansiblemodtest.Converges(t, m, task, a.Writes)
				default:
					ansiblemodtest.OK(t, m, task)
				}
				var writes []string
				for _, call := range a.Calls[from:] {
					if call.Writes() {
						writes = append(writes, call.Operation)
					}
				}
				if got := strings.Join(writes, " "); got != c.writes {
					t.Errorf("wrote %q, want %q", got, c.writes)
				}
			})
		})
	}
}

func TestOldTargetsStayUntilTheNewOnesAreHealthy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := awstest.New()
		fake, m := elbv2fake.Of(a), a.Bind(Module)
		ansiblemodtest.OK(t, m, web.With(addresses(0, 2)))
		fake.Use(fake.Groups[0])
		fake.Checking = 10 * time.Minute
		task := web.With(addresses(2, 2)).With(args{"wait": true})
		ansiblemodtest.Fails(t, m, task, "timed out")
		ansiblemodtest.Fails(t, m, task, "timed out")
		if a.Count("DeregisterTargets") > 0 {
			t.Error("the old targets were deregistered")
		}
		ansiblemodtest.OK(t, m, task.With(args{"wait_timeout": 600}))
		if left := len(fake.Groups[0].Targets); left != 2 {
			t.Errorf("%d targets are left", left)
		}
	})
}

func TestOldTargetsStayWhileTheNewOnesAreOutsideTheBalancersZones(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := awstest.New()
		fake, m := elbv2fake.Of(a), a.Bind(Module)
		ansiblemodtest.OK(t, m, web.With(addresses(0, 1)))
		fake.Use(fake.Groups[0])
		task := web.With(addresses(1, 1)).With(args{"wait": true})
		ansiblemodtest.OK(t, m, web.With(addresses(0, 2)))
		fake.Groups[0].Targets["10.0.0.2:80"].OutsideZones = true
		ansiblemodtest.Fails(t, m, task, "10.0.0.2:80")
		if a.Count("DeregisterTargets") > 0 {
			t.Error("the only target that serves was deregistered")
		}
	})
}

func TestTheLastServingTargetsStayWithoutWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := awstest.New()
		fake, m := elbv2fake.Of(a), a.Bind(Module)
		ansiblemodtest.OK(t, m, web.With(addresses(0, 2)))
		fake.Use(fake.Groups[0])
		time.Sleep(time.Hour)
		fake.Checking = 5 * time.Minute

		// One that serves is kept, so nothing is awaited.
		began := time.Now()
		ansiblemodtest.OK(t, m, web.With(addresses(1, 2)))
		if waited := time.Since(began); waited > 0 {
			t.Errorf("waited %v", waited)
		}

		task := web.With(addresses(2, 2))
		ansiblemodtest.Fails(t, m, task, "before the last ones that do leave")
		if count := a.Count("DeregisterTargets"); count != 1 {
			t.Fatalf("%d calls deregistered targets", count)
		}
		fake.Groups[0].Targets["10.0.0.4:80"].Sick = true
		ansiblemodtest.Converges(t, m, task, a.Writes)
		ansiblemodtest.Converges(t, m, web.With(args{"targets": []args{}}), a.Writes)
	})
}

func TestEachOptionReachesAWS(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := awstest.New()
		elbv2fake.Of(a)
		m := a.Bind(Module)
		grpc := web.With(args{
			"protocol_version": "GRPC", "successful_response_codes": "0-5", "health_check_interval": 10, "health_check_timeout": 3,
			"healthy_threshold_count": 3, "unhealthy_threshold_count": 4, "load_balancing_algorithm_type": "least_outstanding_requests",
			"stickiness_type": "app_cookie", "stickiness_app_cookie_name": "id", "stickiness_app_cookie_duration": 60, "stickiness_lb_cookie_duration": 70,
		})
		ansiblemodtest.Has(t, ansiblemodtest.Converges(t, m, grpc, a.Writes), map[string]string{
			"[protocol_version,matcher.grpc_code,load_balancing_algorithm_type]":                                               `["GRPC","0-5","least_outstanding_requests"]`,
			"[health_check_interval_seconds,health_check_timeout_seconds,healthy_threshold_count,unhealthy_threshold_count]":   "[10,3,3,4]",
			"[stickiness_app_cookie_cookie_name,stickiness_app_cookie_duration_seconds,stickiness_lb_cookie_duration_seconds]": `["id","60","70"]`,
		})
		tcp := web.With(args{
			"name": "ssh", "protocol": "tcp", "stickiness_type": "source_ip", "health_check_interval": 10, "health_check_timeout": 10,
			"preserve_client_ip_enabled": false, "proxy_protocol_v2_enabled": true,
		})
		ansiblemodtest.Has(t, ansiblemodtest.Converges(t, m, tcp, a.Writes), map[string]string{
			"[preserve_client_ip_enabled,proxy_protocol_v2_enabled]": `["false","true"]`,
		})
	})
}
