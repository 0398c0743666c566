package elbclassiclb

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/asgfake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/elbfake"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

func pick[T any](r *rand.Rand, items ...T) T { return items[r.IntN(len(items))] }

// randomTask returns a whole valid balancer. twin is a second subnet of the first zone.
func (w *world) randomTask(r *rand.Rand, twin string) args {
	usesTLS := map[int]bool{8080: r.IntN(4) == 0, 9090: r.IntN(4) == 0}
	proxied := map[int]any{8080: pick[any](r, nil, true, false), 9090: pick[any](r, nil, true)}
	var list []args
	for _, port := range []int{80, 443, 444}[:pick(r, 1, 2, 3, 3)] {
		family := pick(r, []string{"http", "https"}, []string{"http", "https"}, []string{"tcp", "ssl"})
		instancePort := pick(r, 8080, 8080, 9090)
		instanceProtocol := family[0]
		if usesTLS[instancePort] {
			instanceProtocol = family[1]
		}
		l := secure(on(port, pick(r, family[0], family[1], family[1]), instancePort, instanceProtocol), pick(r, "a", "b"))
		list = append(list, l.With(args{"proxy_protocol": proxied[instancePort]}))
	}
	return listeners(list...).With(args{
		"subnets":              []string{pick(r, w.SubnetIDs[0], twin), w.SubnetIDs[1]},
		"purge_subnets":        true,
		"instance_ids":         pick(r, w.InstanceIDs, w.InstanceIDs[:1], w.InstanceIDs[1:]),
		"purge_instance_ids":   true,
		"security_group_names": pick(r, "web", "nodes", "web,nodes"),
		"idle_timeout":         1 + r.IntN(1<<11),
		"stickiness": pick[any](r, nil, args{"enabled": false}, args{"type": "application", "cookie": pick(r, "a", "b")},
			args{"type": "loadbalancer", "expiration": r.IntN(3)}),
	})
}

// served lists what the balancer offers now. A listener's entries start with its route,
// so those of one that AWS can only replace are not common to the old state and the new.
func (w *world) served() map[string]bool {
	b := w.fake.Balancers["web"]
	served := map[string]bool{"name " + *b.DNSName: true}
	for _, id := range slices.Concat(b.Subnets, b.SecurityGroups) {
		served[id] = true
	}
	for _, id := range w.InstanceIDs {
		if state := w.fake.State("web", id); state == asgfake.TargetHealthy || state == asgfake.TargetUnused {
			served[id] = true
			served["some instance"] = true
		}
	}
	for _, backend := range b.BackendServerDescriptions {
		served[fmt.Sprint("proxy protocol to ", *backend.InstancePort)] = true
	}
	for _, described := range b.ListenerDescriptions {
		l := described.Listener
		route := fmt.Sprintf("%s:%d to %s:%d", *l.Protocol, l.LoadBalancerPort, *l.InstanceProtocol, *l.InstancePort)
		served[route] = true
		for _, name := range described.PolicyNames {
			if *b.Policy(name).PolicyTypeName != elbfake.TLSType {
				name = "stickiness"
			}
			served[route+" with "+name] = true
		}
	}
	return served
}

func TestWhatBothStatesServeIsServedAfterEveryCall(t *testing.T) {
	for seed := range uint64(200) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			inWorld(t, func(w *world) { w.editAtRandom(rand.New(rand.NewPCG(seed, 0))) })
		})
	}
}

func (w *world) editAtRandom(r *rand.Rand) {
	twin := w.network.AddSubnet(w.VPCID, "twin", awstest.Zones[0], "10.0.9.0/24")
	ansiblemodtest.OK(w, w.module, web(w.randomTask(r, twin)).With(args{"idle_timeout": 4000}))
	var hardened []int32
	for _, l := range w.fake.Balancers["web"].ListenerDescriptions {
		if isSecure(*l.Listener.Protocol) {
			hardened = append(hardened, l.Listener.LoadBalancerPort)
			w.harden(l.Listener.LoadBalancerPort)
		}
	}
	time.Sleep(time.Minute)
	w.fake.Warm = 20 * time.Second
	w.fake.Lag = pick(r, 0, 3*time.Second)

	before := w.served()
	firstLost := map[string]string{}
	w.account.After = func(call awstest.Call) error {
		now := w.served()
		for item := range before {
			if !now[item] && firstLost[item] == "" {
				firstLost[item] = call.Operation
			}
		}
		return nil
	}
	w.converge(w.randomTask(r, twin))
	time.Sleep(time.Minute)
	// While its subnet is replaced, the first zone's instance cannot serve. Only one in the other zone can.
	if after := w.served(); before[twin] != after[twin] {
		delete(firstLost, w.InstanceIDs[0])
		if other := w.InstanceIDs[1]; !before[other] && !after[other] {
			delete(firstLost, "some instance")
		}
	}
	for _, item := range slices.Sorted(maps.Keys(w.served())) {
		if firstLost[item] != "" {
			w.Errorf("%s was not served after %s", item, firstLost[item])
		}
	}
	for _, described := range w.fake.Balancers["web"].ListenerDescriptions {
		port := described.Listener.LoadBalancerPort
		wanted := elbfake.DefaultTLSPolicy
		if slices.Contains(hardened, port) {
			wanted = "strict"
		}
		if isSecure(*described.Listener.Protocol) && !strings.Contains(w.policies(port), wanted) {
			w.Errorf("port %d lost its TLS policy %s", port, wanted)
		}
	}
}

// expectService fails the test if, after any call from now on, no instance is in service.
func (w *world) expectService() {
	healthy := func(id string) bool { return w.fake.State("web", id) == asgfake.TargetHealthy }
	w.account.After = func(call awstest.Call) error {
		if !slices.ContainsFunc(w.InstanceIDs, healthy) {
			w.Errorf("no instance is in service after %s", call.Operation)
		}
		return nil
	}
}

func TestSomeInstanceServesWhileEverySubnetIsReplaced(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(args{"instance_ids": w.InstanceIDs})
		time.Sleep(time.Minute)
		w.fake.Warm, w.fake.Lag = 50*time.Second, 3*time.Second
		w.expectService()
		w.converge(args{"purge_subnets": true, "subnets": []string{
			w.network.AddSubnet(w.VPCID, "new-a", awstest.Zones[0], "10.0.8.0/24"),
			w.network.AddSubnet(w.VPCID, "new-b", awstest.Zones[1], "10.0.9.0/24"),
		}})
	})
}

func TestTheOnlyServingZoneStaysUntilAnotherServes(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(args{"subnets": w.SubnetIDs[0], "instance_ids": w.InstanceIDs[0]})
		time.Sleep(time.Minute)
		w.fake.Warm, w.fake.Sick = 50*time.Second, w.InstanceIDs[1:]
		w.expectService()
		move := args{"subnets": w.SubnetIDs[1], "purge_subnets": true, "instance_ids": w.InstanceIDs[1]}
		for range 2 {
			ansiblemodtest.Fails(w, w.module, web(move), "0 of 1 in service")
		}
		w.fake.Sick = nil
		w.converge(move)
	})
}

func TestARunAfterAKillGivesAReplacedListenerItsPolicies(t *testing.T) {
	for allowed := 1; allowed <= 3; allowed++ {
		t.Run(fmt.Sprint("killed after write ", allowed), func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.create(listeners(secure(on(443, "https", 8080, "http"), "a")).With(args{"stickiness": args{"type": "loadbalancer"}}))
				w.harden(443)
				task := listeners(secure(on(443, "https", 9090, "http"), "a")).With(args{"tags": args{}})
				writes := 0
				w.account.Before = func(call awstest.Call) error {
					if writes == allowed {
						return awstest.Denied
					}
					if call.Writes() {
						writes++
					}
					return nil
				}
				ansiblemodtest.Run(w.Context(), w, w.module, web(task))
				w.account.Before = nil
				ansiblemodtest.OK(w, w.module, web(task))
				w.equal(w.policies(443), lbCookieName+" strict")
				w.equal(len(w.fake.Balancers["web"].Tags), 0)
				w.unchanged(task)
			})
		})
	}
}

func TestAnEmptyVariablePurgesNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(args{"instance_ids": w.InstanceIDs})
		w.refused(args{"instance_ids": []string{w.InstanceIDs[0], ""}, "purge_instance_ids": true}, "instance_ids holds an empty item")
		w.refused(args{"subnets": w.SubnetIDs[0] + ",", "purge_subnets": true}, "subnets holds an empty item")
		for _, blank := range []any{"", " ", []string{""}, []any{nil}} {
			for _, option := range []string{"listeners", "instance_ids", "subnets", "security_group_ids"} {
				writes := w.account.Writes()
				ansiblemodtest.Run(w.Context(), w, w.module, web(args{option: blank, "purge_instance_ids": true, "purge_subnets": true}))
				if w.account.Writes() > writes {
					w.Fatalf("%s: %#v changed the balancer", option, blank)
				}
			}
		}
	})
}

func TestARunAfterAKillKnowsAReplacedListenersCertificate(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(listeners(secure(on(443, "https", 8080, "http"), "a")))
		task := listeners(on(443, "https", 9090, "http"))
		w.deny("CreateLoadBalancerListeners")
		ansiblemodtest.Fails(w, w.module, web(task), "putting back the old listener failed")
		w.deny()
		w.converge(task)
		w.equal(*w.fake.Balancers["web"].Listener(443).Listener.SSLCertificateId, certificate+"a")
		w.equal(len(w.fake.Balancers["web"].Tags), 0)
	})
}

func (w *world) deny(operations ...string) {
	w.account.Before = func(call awstest.Call) error {
		if slices.Contains(operations, call.Operation) {
			return awstest.Denied
		}
		return nil
	}
}

func TestAListenerIsReplacedWithoutTheRightToTag(t *testing.T) {
	for _, operation := range []string{"AddTags", "RemoveTags"} {
		inWorld(t, func(w *world) {
			w.create(listeners(secure(on(443, "https", 8080, "http"), "a")))
			w.harden(443)
			w.deny(operation)
			task := web(listeners(secure(on(443, "https", 9090, "http"), "a")))
			result := ansiblemodtest.OK(w, w.module, task)
			w.equal(strings.Contains(result.Get("warnings").Raw, operation), true)
			ansiblemodtest.OK(w, w.module, task)
			w.equal(w.policies(443), "strict")
		})
	}
}

func TestAZoneIsLeftWithoutTheRightToDescribeInstances(t *testing.T) {
	inWorld(t, func(w *world) {
		w.create(args{"instance_ids": w.InstanceIDs})
		time.Sleep(time.Minute)
		w.deny("DescribeInstances")
		move := args{"subnets": w.SubnetIDs[1], "purge_subnets": true}
		w.fake.Sick = w.InstanceIDs[1:]
		w.refused(move, "ec2:DescribeInstances")
		w.fake.Sick = nil
		w.expectService()
		w.converge(move)
	})
}
