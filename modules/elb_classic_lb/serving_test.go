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
