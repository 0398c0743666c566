package ansiblemod_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
	test "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

type shared struct {
	Password string `arg:"password,no_log" aliases:"key" doc:"d"`
}

type disk struct {
	Device string  `arg:"device,required" doc:"d"`
	Size   *int32  `arg:"size" min:"1" doc:"d"`
	Source *string `arg:"source" doc:"d"`
}

func (disk) Rules() ansiblemod.Rules {
	return ansiblemod.Rules{MutuallyExclusive: [][]string{{"size", "source"}}}
}

type options struct {
	shared
	Script string            `arg:"script,hidden" doc:"d"`
	State  string            `arg:"state" default:"present" choices:"present,absent" doc:"d"`
	Count  int32             `arg:"count" default:"2" doc:"d"`
	Ratio  *float64          `arg:"ratio" doc:"d"`
	Names  []string          `arg:"names" doc:"d"`
	Disks  []disk            `arg:"disks" doc:"d"`
	Tags   map[string]string `arg:"tags" doc:"d"`
	Free   map[string]any    `arg:"free" doc:"d"`
	Limit  ansiblemod.Bytes  `arg:"limit" deprecated:"ns.c 3.0.0" doc:"d"`
	Policy ansiblemod.JSON   `arg:"policy" doc:"d"`
}

type echo struct {
	Value any `json:"value" doc:"d"`
}

func reader(read func(context.Context, options) (any, error)) ansiblemod.Module[options, echo] {
	return ansiblemod.Module[options, echo]{Name: "m", Summary: "A module", Read: func(ctx context.Context, o options) (*echo, error) {
		v, err := read(ctx, o)
		return &echo{v}, err
	}}
}

var echoing = reader(func(_ context.Context, o options) (any, error) { return o, nil })

func noEnv(string) (string, bool) { return "", false }

func expect(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got  %v\nwant %s", got, want)
	}
}

func TestBinding(t *testing.T) {
	var got options
	m := reader(func(_ context.Context, o options) (any, error) { got = o; return nil, nil })
	result := test.OK(t, m, test.Args{
		"key": 12, "state": nil, "count": nil, "ratio": "1.5", "names": []any{}, "disks": []any{"device=a size=3"},
		"tags": "{'a': 1, 'b': True, 'c': None,}", "free": test.Args{"n": 1, "l": []any{"x"}}, "limit": "1K", "policy": test.Args{"a": 1},
	})
	want := options{
		shared: shared{"12"}, State: "present", Count: 2, Ratio: new(1.5), Names: []string{}, Disks: []disk{{"a", new(int32(3)), nil}},
		Tags: map[string]string{"a": "1", "b": "True", "c": ""}, Free: map[string]any{"n": json.Number("1"), "l": []any{"x"}}, Limit: 1024, Policy: `{"a": 1}`,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	expect(t, result.Get("deprecations.0.[version,collection_name]"), `["3.0.0","ns.c"]`)

	for want, args := range map[string]test.Args{
		"option 'count' must be at most 2147483647":       {"count": "1e30"},
		"option 'disks[0].size' must be at least 1":       {"disks": []any{"device=a size=0"}},
		"missing required arguments: device found in":     {"disks": []any{test.Args{"device": nil}}},
		"mutually exclusive: size|source found in disks":  {"disks": []any{"device=a size=1 source=b"}},
		"module: _ansible_checkmode":                      {"_ansible_checkmode": true},
		"nor a Python literal: expected ':' at character": {"tags": "{'a' 1}"},
	} {
		test.Fails(t, m, args, want)
	}
	test.OK(t, m, test.Args{"_ansible_version": "9", "_ansible_from_the_future": true})
}

func TestForgivingLists(t *testing.T) {
	m := echoing
	m.ForgivingLists = true
	for _, given := range []any{"a, b", " ['a', 'b',]", `["a","b"]`, []string{"a", "__omit_place_holder__0f", "b"}} {
		expect(t, test.OK(t, m, test.Args{"names": given}).Get("value.names"), `["a","b"]`)
	}
	expect(t, test.OK(t, m, test.Args{"names": ""}).Get("value.names"), `[""]`)
}

func TestUnreadableArguments(t *testing.T) {
	for text, want := range map[string]string{
		"": "not valid JSON", `{"a": 1`: "not valid JSON", "name=x": "not valid JSON", "[]": "one JSON object",
		`{"free": ` + strings.Repeat("[", 1<<20):                       "nested more than 100 levels",
		`{"free": "{1:` + strings.Repeat("(", 1<<20) + `"}`:            "nested more than 100 levels",
		`{"names": [` + strings.Repeat("0,", 6_000_000) + `0]}`:        "more than 5000000 values",
		`{"count": ` + strings.Repeat("9", 1<<20) + `}`:                "more than 4300 digits",
		`{"count": "1e999999999"}`:                                     "a whole number",
		`{"count": Infinity, "ratio": NaN, "names": [-Infinity, 1.0]}`: "option 'count' must be a whole number, but is inf",
	} {
		output, ok := echoing.Run(t.Context(), text, noEnv)
		if msg := gjson.GetBytes(output, "msg").Str; ok || !json.Valid(output) || !strings.Contains(msg, want) {
			t.Errorf("%.40q: got %.200s, want %q", text, output, want)
		}
	}
}

func TestSecretsStayOutOfEveryPartOfTheResult(t *testing.T) {
	const secret = "line one\nline \"two\"\n"
	leaky := func(ctx context.Context, o options) (any, error) {
		text := o.Password + o.Script
		ansiblemod.Warnf(ctx, "saw %s, %q and %s", text, text, base64.StdEncoding.EncodeToString([]byte(text)))
		if o.State == "absent" {
			panic(text)
		}
		return json.RawMessage(ansiblemod.Marshal(o)), nil
	}
	for _, args := range []test.Args{
		{"password": secret}, {"script": secret}, {"script": secret, "state": "absent"}, {"scirpt": secret},
		{"script": secret, "count": secret}, {"script": test.Args{"a": secret}}, {"disks": secret},
	} {
		if output := test.Run(t.Context(), t, reader(leaky), args).Raw; strings.Contains(output, "line one") || strings.Contains(output, "bGluZSBvbmU") {
			t.Errorf("%v leaked: %s", args, output)
		}
	}
	result := test.OK(t, echoing, test.Args{"script": "e"})
	expect(t, result.Get("[value.state,invocation.module_args.script]"), `["present","`+ansiblemod.Masked+`"]`)
}

func TestOneResultWhateverHappens(t *testing.T) {
	for want, read := range map[string]func(context.Context, options) (any, error){
		"internal error: boom":      func(context.Context, options) (any, error) { panic("boom") },
		"ended without a result":    func(context.Context, options) (any, error) { runtime.Goexit(); return nil, nil },
		"cannot hold a chan int":    func(context.Context, options) (any, error) { return make(chan int), nil },
		"raw JSON in a result: not": func(context.Context, options) (any, error) { return json.RawMessage("{"), nil },
		"internal error: inner": func(ctx context.Context, _ options) (any, error) {
			return nil, ansiblemod.ForEach(ctx, 9, 2, func(context.Context, int) error { panic("inner") })
		},
	} {
		test.Fails(t, reader(read), nil, want)
	}
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancelCause(t.Context())
		deaf := reader(func(context.Context, options) (any, error) {
			cancel(errors.New("stopped"))
			time.Sleep(time.Hour)
			return nil, nil
		})
		expect(t, test.Run(ctx, t, deaf, nil).Get("msg"), "stopped: still not finished 10m0s later")
		time.Sleep(time.Hour)
	})
}

func TestFailureReportsTheStepsDone(t *testing.T) {
	m := ansiblemod.Module[struct{}, struct{}]{Name: "m", Plan: func(context.Context, struct{}) (*ansiblemod.Plan[struct{}], error) {
		plan := &ansiblemod.Plan[struct{}]{}
		plan.Await(func(context.Context) error { return nil }, "look")
		plan.Add(func(context.Context) error { return nil }, "first")
		plan.Add(func(context.Context) error { return errors.New("no") }, "second")
		plan.Add(func(context.Context) error { panic("reached") }, "third")
		return plan, nil
	}}
	expect(t, test.Fails(t, m, nil, "").Get("[changed,msg,steps]"), `[true,"second: no. Already done: first.",["first"]]`)
}

func declared[P any]() error {
	_, err := ansiblemod.Module[P, struct{}]{Read: func(context.Context, P) (*struct{}, error) { return nil, nil }}.Describe()
	return err
}

func TestWrongDeclarations(t *testing.T) {
	ruled := echoing
	ruled.Rules.RequiredOneOf = [][]string{{"typo"}}
	_, unknown := ruled.Describe()
	for want, err := range map[string]error{
		`unknown option "typo"`: unknown,
		"tag deflt": declared[struct {
			A int `arg:"a" deflt:"1" doc:"d"`
		}](),
		"tag default: a whole number": declared[struct {
			A int `arg:"a" default:"x" doc:"d"`
		}](),
		`no such flag: "nolog"`: declared[struct {
			A int `arg:"a,nolog" doc:"d"`
		}](),
		"needs an arg tag and a doc tag": declared[struct{ A int }](),
		"has no Ansible type":            declared[struct{ A chan int }](),
		"already taken": declared[struct {
			shared
			A int `arg:"key" doc:"d"`
		}](),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDescribe(t *testing.T) {
	d, err := echoing.Describe()
	if err != nil {
		t.Fatal(err)
	}
	doc := gjson.ParseBytes(ansiblemod.Marshal(d))
	expect(t, doc.Get("options.state"), `{"description":"d","type":"str","default":"present","choices":["present","absent"]}`)
	expect(t, doc.Get("options.disks.[description,elements,suboptions.device.required]"), `["d Give at most one of size, source.","dict",true]`)
	expect(t, doc.Get("returns"), `{"value":{"description":"d","type":"raw","returned":"success"}}`)
}

func TestResultSpelling(t *testing.T) {
	for name, want := range map[string]string{
		"TargetGroupARNs": "target_group_arns", "VPCZoneIdentifier": "vpc_zone_identifier", "CidrIpv6": "cidr_ipv6",
		"Ipv6CidrBlockAssociationSet": "ipv6_cidr_block_association_set", "EnableDns64": "enable_dns64", "MemoryMiB": "memory_mi_b",
		"EnableResourceNameDnsAAAARecord": "enable_resource_name_dns_aaaa_record", "VCpuCount": "v_cpu_count", "ARN": "arn",
	} {
		expect(t, ansiblemod.SnakeCase(name), want)
	}
	moment := time.Date(2017, 12, 1, 22, 39, 0, 0, time.FixedZone("", 3600))
	expect(t, string(ansiblemod.Marshal([]any{moment, moment.Add(123 * time.Millisecond), float32(0.1), 2.0})),
		`["2017-12-01T21:39:00+00:00","2017-12-01T21:39:00.123000+00:00",0.1,2.0]`)
}

func FuzzArguments(f *testing.F) {
	for _, seed := range []string{
		`{"count": "1_0", "names": "a,b", "disks": ["device=a size=3"], "limit": "1.5 MB", "ratio": "٣"}`,
		`{"tags": "{'a': (1, [2.5, None]),}", "policy": {"a": [NaN, -Infinity]}, "key": "\ud800"}`, `{"free": {"": {"3": 1e999}}}`,
	} {
		f.Add(seed)
	}
	m := echoing
	m.ForgivingLists = true
	f.Fuzz(func(t *testing.T, text string) {
		output, ok := m.Run(t.Context(), text, noEnv)
		if !json.Valid(output) || gjson.GetBytes(output, "exception").Exists() || gjson.GetBytes(output, "failed").Bool() == ok {
			t.Fatalf("%q gave %s", text, output)
		}
	})
}

func FuzzMasking(f *testing.F) {
	f.Add("hunter2", "a ", " b")
	f.Add("aab", "a", "b")
	f.Add("line\n\"two\" é", "\\", "")
	f.Fuzz(func(t *testing.T, secret, before, after string) {
		secret = strings.ToValidUTF8(secret, "")
		// The markers themselves may spell a secret.
		if strings.Contains(secret, "*") || strings.Contains(ansiblemod.Masked, secret) {
			return
		}
		m := reader(func(context.Context, options) (any, error) {
			return strings.ToValidUTF8(before, "") + secret + strings.ToValidUTF8(after, ""), nil
		})
		result := test.OK(t, m, test.Args{"password": secret})
		for _, path := range []string{"value", "invocation.module_args.password"} {
			if strings.Contains(result.Get(path).Str, secret) {
				t.Fatalf("%q is in %s", secret, result.Raw)
			}
		}
	})
}
