package elbclassiclb

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/elbfake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type args = ansiblemodtest.Args

const certificate = "arn:aws:acm:us-east-1:123456789012:certificate/"

// world is an account with a network, in which tasks concern the balancer "web".
type world struct {
	*testing.T
	ec2fake.Seeded
	account *awstest.Account
	fake    *elbfake.Service
	network *ec2fake.Service
	module  ansiblemodtest.Module
}

func inWorld(t *testing.T, test func(w *world)) {
	synctest.Test(t, func(t *testing.T) {
		a := awstest.New()
		test(&world{T: t, account: a, fake: elbfake.Of(a), network: ec2fake.Of(a), Seeded: ec2fake.Of(a).Seed(), module: a.Bind(Module)})
	})
}

func web(more args) args { return args{"name": "web", "state": "present"}.With(more) }

func on(port int, protocol string, instancePort int, instanceProtocol string) args {
	return args{"load_balancer_port": port, "protocol": protocol, "instance_port": instancePort, "instance_protocol": instanceProtocol}
}

func secure(l args, name string) args { return l.With(args{"ssl_certificate_id": certificate + name}) }

func listeners(list ...args) args { return args{"listeners": append([]args{}, list...)} }

func (w *world) create(more args) gjson.Result {
	w.Helper()
	return w.converge(listeners(on(80, "http", 8080, "")).With(args{"subnets": w.SubnetIDs}).With(more))
}

func (w *world) converge(more args) gjson.Result {
	w.Helper()
	return ansiblemodtest.Converges(w, w.module, web(more), w.account.Writes)
}

func (w *world) unchanged(more args) gjson.Result {
	w.Helper()
	writes := w.account.Writes()
	result := ansiblemodtest.OK(w, w.module, web(more))
	w.equal(result.Get("changed").Bool() || w.account.Writes() > writes, false)
	return result
}

func (w *world) refused(more args, message string) {
	w.Helper()
	writes := w.account.Writes()
	ansiblemodtest.Fails(w, w.module, web(more), message)
	w.equal(w.account.Writes(), writes)
}

func (w *world) equal(got, want any) {
	w.Helper()
	if got != want {
		w.Errorf("got %v, want %v", got, want)
	}
}

func (w *world) policies(port int32) string {
	return strings.Join(slices.Sorted(slices.Values(w.fake.Balancers["web"].Listener(port).PolicyNames)), " ")
}

// harden gives a listener a TLS policy of the operator's own.
func (w *world) harden(port int32) {
	_, _ = w.fake.CreateLoadBalancerPolicy(&elb.CreateLoadBalancerPolicyInput{LoadBalancerName: new("web"), PolicyName: new("strict"), PolicyTypeName: new(elbfake.TLSType)})
	names := w.fake.Balancers["web"].Listener(port).PolicyNames
	names[slices.Index(names, elbfake.DefaultTLSPolicy)] = "strict"
}

func check(protocol, path string, timeout int) args {
	return args{"health_check": args{
		"ping_protocol": protocol, "ping_port": "8080", "ping_path": path, "response_timeout": timeout,
		"interval": 30, "healthy_threshold": 2, "unhealthy_threshold": 2,
	}}
}

func TestOmittedAndBlankOptionsLeaveEverythingAlone(t *testing.T) {
	inWorld(t, func(w *world) {
		tcp := on(22, "tcp", 22, "")
		w.create(listeners(tcp.With(args{"proxy_protocol": true})).With(args{
			"scheme": "internal", "instance_ids": w.InstanceIDs, "cross_az_load_balancing": "yes", "connection_draining_timeout": "30",
			"access_logs": args{"s3_location": "logs"}, "tags": args{"a": 1}, "security_group_names": "web, nodes", "zones": []string{},
		}))
		w.unchanged(args{"purge_instance_ids": true, "purge_subnets": true, "purge_zones": true})
		w.unchanged(args{"purge_instance_ids": true, "instance_ids": "", "idle_timeout": "", "scheme": nil, "security_group_ids": []string{}})
		result := w.unchanged(listeners(tcp.With(args{"stray": 1})).With(args{"security_group_names": "nodes,web"}))
		w.equal(strings.Contains(result.Get("warnings").Raw, "stray"), true)
		w.equal(result.Get("elb.backends").Raw, `["22:ProxyProtocol-policy"]`)

		result = w.converge(listeners(tcp.With(args{"proxy_protocol": false})).With(args{
			"cross_az_load_balancing": false, "connection_draining_timeout": 0, "access_logs": args{"enabled": false}, "tags": args{},
			"instance_ids": []string{}, "purge_instance_ids": true,
		}))
		w.equal(result.Get("elb.[backends,instances,tags,cross_az_load_balancing]").Raw, `[[],[],{},"no"]`)
	})
}

func TestBadInputIsRefusedBeforeAnyWrite(t *testing.T) {
	inWorld(t, func(w *world) {
		w.refused(nil, "needs listeners")
		w.create(args{"subnets": w.SubnetIDs[:1]})
		sameZone := w.network.AddSubnet(w.VPCID, "again", awstest.Zones[0], "10.0.9.0/24")
		for message, task := range map[string]args{
			"scheme cannot be changed": {"scheme": "internal"},
			"inner hyphens":            {"name": " "},
			"zones|subnets":            {"zones": "us-east-1a", "subnets": w.SubnetIDs},
			"one subnet in each zone":  {"subnets": sameZone},
			"the only subnet":          {"subnets": sameZone, "purge_subnets": true},
			"at least one subnet":      {"subnets": []string{}, "purge_subnets": true},
			`"nope" does not exist`:    {"security_group_names": "web,nope"},
			"needs s3_location":        {"access_logs": args{}},
			"needs cookie":             {"stickiness": args{"type": "application"}},
			"needs ping_path":          check("http", "", 5),
			"less than its interval":   check("tcp", "", 30),
			"needs ssl_certificate_id": listeners(on(80, "https", 8080, "http")),
			"cannot pass HTTP on":      listeners(on(80, "http", 8080, "tcp")),
			"none of HTTP":             listeners(on(80, "udp", 8080, "")),
			"given twice":              listeners(on(80, "http", 1, ""), on(80, "http", 2, "")),
			"share instance port":      listeners(on(81, "http", 8080, "https")).With(args{"purge_listeners": false}),
		} {
			w.refused(task.With(args{"idle_timeout": 5}), message)
		}
	})
}

func TestReportedFaults(t *testing.T) {
	inWorld(t, func(w *world) {
		result := w.create(args{"security_group_names": "web"})
		w.equal(result.Get("elb.security_group_ids.0").Str, w.SecurityGroupIDs["web"])

		result = w.converge(listeners(secure(on(443, "https", 8080, "http"), "a")).With(args{"purge_listeners": false}))
		w.equal(result.Get("elb.listeners.#.0").Raw, "[80,443]")

		w.converge(listeners(on(80, "http", 8080, "").With(args{"proxy_protocol": true})))
		w.converge(args{"stickiness": args{"type": "loadbalancer", "expiration": 0}})
		w.equal(w.converge(check("http", "health", 5)).Get("elb.health_check.target").Str, "HTTP:8080/health")

		w.fake.Balancers["web"].Tags = map[string]string{"outside": "1", "team": "old"}
		w.equal(w.converge(args{"tags": args{"team": "new"}}).Get("elb.tags").Raw, `{"team":"new"}`)
		w.equal(w.account.Count("CreateLoadBalancer"), 1)
	})
}

func TestTLSPolicySurvivesEveryEditWhileReadsLag(t *testing.T) {
	inWorld(t, func(w *world) {
		w.fake.Lag = 5 * time.Second
		w.create(listeners(secure(on(443, "https", 8080, "http"), "a")).With(args{"stickiness": args{"type": "loadbalancer"}}))
		w.equal(w.policies(443), elbfake.DefaultTLSPolicy+" "+lbCookieName)
		w.harden(443)
		w.converge(listeners(secure(on(443, "https", 8080, "http"), "b")).With(args{"stickiness": args{"type": "loadbalancer", "expiration": 9}}))
		w.equal(w.account.Count("DeleteLoadBalancerListeners"), 0)
		w.converge(listeners(on(443, "https", 9090, "http")))
		w.equal(w.policies(443), lbCookieName+" strict")
		w.converge(args{"stickiness": args{"enabled": false}})
		w.equal(w.policies(443), "strict")
	})
}

func TestARefusedListenerLeavesTheOldOne(t *testing.T) {
	inWorld(t, func(w *world) {
		old := listeners(on(80, "http", 8080, ""), secure(on(443, "https", 8080, "http"), "a")).With(args{"stickiness": args{"type": "loadbalancer"}})
		w.create(old)
		ansiblemodtest.Fails(w, w.module, web(listeners(secure(on(443, "https", 9090, "http"), "missing"))), "CertificateNotFound")
		w.equal(w.account.Count("DeleteLoadBalancerListeners"), 0)
		ansiblemodtest.Fails(w, w.module, web(listeners(secure(on(80, "https", 8080, "http"), "missing"))), "the old listener was put back")
		w.unchanged(old)
	})
}

func TestARefusedSubnetLeavesTheOldOne(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(nil)
		full := w.network.AddSubnet(w.VPCID, "full", awstest.Zones[0], "10.0.9.0/24")
		w.account.Before = func(c awstest.Call) error {
			if in, ok := c.Input.(*elb.AttachLoadBalancerToSubnetsInput); ok && in.Subnets[0] == full {
				return awstest.Refusal("InvalidSubnet", "no free addresses")
			}
			return nil
		}
		ansiblemodtest.Fails(w, w.module, web(args{"subnets": full, "purge_subnets": true}), "was put back")
		w.unchanged(args{"subnets": w.SubnetIDs, "purge_subnets": true})
	})
}

func TestTheLastServingInstanceStaysUntilAnotherServes(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(args{"instance_ids": w.InstanceIDs[0]})
		w.fake.Sick = w.InstanceIDs[1:]
		for _, wait := range []bool{true, false, true} {
			ansiblemodtest.Fails(w, w.module, web(args{"instance_ids": w.InstanceIDs[1], "purge_instance_ids": true, "wait": wait}), "0 of 1 in service")
			w.equal(w.fake.State("web", w.InstanceIDs[0]), asgfake.TargetHealthy)
		}
		result := w.create(args{"name": "other", "instance_ids": w.InstanceIDs, "wait": true})
		w.equal(strings.Contains(result.Get("warnings").Raw, "1 of 2 in service"), true)
	})
}

func TestZonesWithGroupNames(t *testing.T) {
	inWorld(t, func(w *world) {
		for i, subnet := range w.network.Subnets {
			w.network.Subnets[i].DefaultForAz = new(*subnet.VpcId == w.VPCID)
		}
		w.create(args{"subnets": []string{}, "zones": "us-east-1a", "security_group_names": "web"})
		w.equal(w.converge(args{"zones": "us-east-1b", "purge_zones": true}).Get("elb.zones").Raw, `["us-east-1b"]`)
	})
}

func TestCheckModePreviewsAFirstDeployment(t *testing.T) {
	inWorld(t, func(w *world) {
		task := web(listeners(on(80, "http", 80, ""))).With(args{"subnets": w.SubnetIDs, "security_group_names": "soon"})
		result := ansiblemodtest.OK(w, w.module, task.Check())
		w.equal(result.Get("[changed,elb.status,elb.dns_name,warnings.#]").Raw, `[true,"created","made-in-check-mode:classic-load-balancer/web",1]`)
	})
}

func TestDeletionWaitsForTheInterfaces(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(nil)
		w.fake.Linger = time.Minute
		began := time.Now()
		w.converge(args{"state": "absent", "wait": true})
		w.equal(time.Since(began) >= time.Minute, true)
		w.equal(w.unchanged(args{"state": "absent"}).Get("elb").Raw, `{"name":"web","status":"gone","region":"us-east-1"}`)
	})
}

func TestTwoRunsAtOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		w.fake.Lag = 2 * time.Second
		task := listeners(on(80, "http", 80, "")).With(args{"subnets": w.SubnetIDs, "stickiness": args{"type": "loadbalancer"}})
		results := make(chan gjson.Result)
		for range 2 {
			go func() { results <- ansiblemodtest.Run(w.Context(), w, w.module, web(task)) }()
		}
		w.equal((<-results).Get("failed").Bool(), false)
		w.equal((<-results).Get("failed").Bool(), false)
		w.unchanged(task)
	})
}

func TestOmittedKeysLeaveTheirValuesAlone(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(listeners(secure(on(443, "https", 8080, "http"), "a")).With(args{
			"access_logs": args{"s3_location": "logs", "s3_prefix": "web", "interval": 5},
			"stickiness":  args{"type": "loadbalancer", "expiration": 300},
		}))
		w.unchanged(listeners(args{"protocol": "https", "load_balancer_port": 443, "instance_port": 8080}))
		w.unchanged(args{"access_logs": args{"s3_location": "logs"}})
		w.unchanged(args{"stickiness": args{"type": "loadbalancer"}})

		result := w.converge(listeners(on(443, "https", 8443, "")).With(args{
			"access_logs": args{"s3_location": "logs", "s3_prefix": ""},
			"stickiness":  args{"type": "loadbalancer", "expiration": 0},
		}))
		w.equal(result.Get("elb.listeners.0.3").Str, "HTTPS")
		w.equal(result.Get("load_balancer.load_balancer_attributes.access_log.[s3_bucket_prefix,emit_interval]").Raw, `["",5]`)
		w.equal(result.Get("load_balancer.policies.lb_cookie_stickiness_policies.0.cookie_expiration_period").Int(), int64(0))
	})
}
