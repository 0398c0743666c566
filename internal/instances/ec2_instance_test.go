package instances_test

import (
	"encoding/base64"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/ec2fake"
	"github.com/ansiblego/ansible-go-aws/internal/awstest/iamfake"
	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/instances"
	modtest "github.com/ansiblego/ansible-go-aws/pkg/ansiblemod/ansiblemodtest"
)

func TestATemplateDecidesWhatTheTaskOmits(t *testing.T) {
	inWorld(t, func(w *world) {
		data := &types.RequestLaunchTemplateData{ImageId: &w.ImageID, InstanceType: "m5.large"}
		data.NetworkInterfaces = []types.LaunchTemplateInstanceNetworkInterfaceSpecificationRequest{
			{DeviceIndex: new(int32(0)), SubnetId: &w.SubnetIDs[1], AssociatePublicIpAddress: new(false)},
		}
		if _, err := ec2fake.TemplatesOf(w.account).CreateLaunchTemplate(&ec2.CreateLaunchTemplateInput{LaunchTemplateName: new("web"), LaunchTemplateData: data}); err != nil {
			t.Fatal(err)
		}
		alone := args{"launch_template": args{"name": "web"}}
		first := w.ok(w.current, alone)
		w.want(first, "spec", `{"LaunchTemplate":{"LaunchTemplateName":"web"},"MaxCount":1,"MinCount":1}`)
		w.want(w.ok(w.current, alone), "instance_ids", first.Get("instance_ids").Raw)
		w.refuses(w.current, alone.With(args{"exact_count": 1, "tags": tags{"a": "b"}}), "does not identify its instances")

		moved := w.ok(w.current, alone.With(args{"name": "b", "vpc_subnet_id": w.SubnetIDs[0], "security_group": "web", "metadata_options": args{"http_endpoint": "enabled"}}))
		w.want(moved, "instances.0.subnet_id", w.SubnetIDs[0])
		w.want(moved, "instances.0.security_groups.0.group_id", w.SecurityGroupIDs["web"])
		w.want(moved, "spec.NetworkInterfaces.0.AssociatePublicIpAddress", "false")
		w.want(moved, "spec.MetadataOptions", `{"HttpEndpoint":"enabled"}`)

		router := w.ok(w.current, alone.With(args{"name": "router", "network": args{"source_dest_check": false}}))
		w.want(router, "instances.0.subnet_id", w.SubnetIDs[1])
		w.want(router, "instances.0.source_dest_check", "false")
	})
}

func TestOnlyAnImageThatIsNamedByIDIsLaunched(t *testing.T) {
	inWorld(t, func(w *world) {
		w.refuses(w.current, args{"name": "web", "image": args{"name": "node-*"}}, "image")
		w.refuses(w.current, args{"filters": args{"tag:Name": "web", "image-id": "ami-*"}}, "a launch needs image_id")
		w.want(w.ok(w.current, args{"name": "web", "image": args{"id": w.ImageID}}), "spec.InstanceType", "t2.micro")
		if w.account.Count("DescribeImages") > 0 {
			t.Error("the module searched for an image")
		}
	})
}

func TestSecondRunsFindWhatTheFirstLaunched(t *testing.T) {
	inWorld(t, func(w *world) {
		w.machines.Enter(w.stored(w.add("filtered")), instances.Terminated)
		for _, task := range []args{
			{"name": "filtered", "filters": args{"tag:Name": "filtered"}},
			{"name": "counted", "exact_count": 1, "filters": args{"tag:Name": "counted", "instance-state-name": "running"}},
			{"tags": tags{"Name": "tagged"}, "state": "stopped", "source_dest_check": false},
			{"name": "a*?", "network_interfaces": []args{{"subnet_id": w.SubnetIDs[1], "assign_public_ip": false}}},
			{"name": "old", "state": "started", "network": args{"interfaces": []any{"eni-1", args{"id": "eni-2"}}}},
		} {
			task["image_id"] = w.ImageID
			first, second := w.ok(w.current, task), w.ok(w.current, task)
			w.want(first, "instances.#", "1")
			w.want(second, "changed", "false")
			w.want(second, "instances", first.Get("instances").Raw)
		}
		w.want(w.ok(w.current, args{"name": "none", "state": "restarted"}), "changed", "false")
		w.want(w.ok(w.current, w.named("none").With(args{"exact_count": 0})), "changed", "false")
	})
}

func TestUpdatesConvergeDespiteLagAndLostReplies(t *testing.T) {
	inWorld(t, func(w *world) {
		for _, name := range []string{"first", "second"} {
			if _, err := iamfake.Of(w.account).CreateInstanceProfile(&iam.CreateInstanceProfileInput{InstanceProfileName: &name}); err != nil {
				t.Fatal(err)
			}
		}
		web := w.named("web")
		w.ok(w.current, web.With(args{"tags": tags{"kept": "1"}, "metadata_options": args{"http_tokens": "required"}}))
		w.machines.Lag = time.Second
		for _, c := range []struct {
			lost   string
			change args
		}{
			{"CreateTags", args{"tags": tags{"added": "2"}}},
			{"ModifyInstanceAttribute", args{"termination_protection": true, "network": args{"source_dest_check": false}}},
			{"ModifyInstanceMetadataOptions", args{"metadata_options": args{"http_put_response_hop_limit": 2}}},
			{"AssociateIamInstanceProfile", args{"instance_role": "first"}},
			{"ReplaceIamInstanceProfileAssociation", args{"instance_role": "second"}},
			{"AttachNetworkInterface", args{"network_interfaces_ids": []args{{"id": "eni-1", "device_index": 1}}}},
			{"StartInstances", args{"instance_type": "m5.large"}},
			{"StopInstances", args{"state": "stopped", "ebs_optimized": true}},
			{"DisassociateIamInstanceProfile", args{"instance_role": "first", "instance_type": "m5.xlarge"}},
		} {
			w.loseReply(c.lost)
			modtest.Converges(w.t, w.current, web.With(c.change), w.account.Writes)
			if w.account.After != nil {
				t.Errorf("%v did not call %s", c.change, c.lost)
			}
		}
		result := w.ok(w.current, web.With(args{"purge_tags": true}))
		w.want(result, "instances.0.tags", `{"Name":"web","added":"2","kept":"1"}`)
		w.want(result, "instances.0.metadata_options.http_tokens", "required")
		w.want(result, "instances.0.state.name", "stopped")
		w.refuses(w.current, web.With(args{"instance_role": "third", "tags": tags{"a": "b"}}), `"third" does not exist`)
		w.refuses(w.current, web.With(args{"security_groups": "nodez", "tags": tags{"a": "b"}}), `"nodez" does not exist`)
	})
}

func TestAResizeCostsNoInstanceAndNoData(t *testing.T) {
	inWorld(t, func(w *world) {
		w.stored(w.add("store")).InstanceType = "m5d.large"
		w.stored(w.add("member")).Tags = ec2x.TagList(tags{"Name": "member", "aws:autoscaling:groupName": "web"})
		plain := w.add("plain")
		resize := args{"instance_type": "m5.large"}
		w.refuses(w.current, w.named("store").With(resize), "wipe its instance store")
		w.refuses(w.current, w.named("member").With(resize), `group "web" replace it`)
		w.refuses(w.current, w.named("plain").With(args{"instance_type": "m5.larg"}), "do not exist")
		w.refuses(w.current, w.named("plain").With(args{"ebs_optimized": true}), "only while")
		w.account.Before = func(call awstest.Call) error {
			if call.Operation == "ModifyInstanceAttribute" {
				return awstest.Denied
			}
			return nil
		}
		modtest.Fails(w.t, w.current, w.named("plain").With(resize), "ModifyInstanceAttribute")
		if instances.Heading(w.stored(plain)) != instances.Running {
			t.Error("a refused resize left the instance stopped")
		}
	})
}

func TestScaleInTakesTheOldestAndRestartWaitsForTheChecks(t *testing.T) {
	inWorld(t, func(w *world) {
		oldest := w.add("web")
		for range 3 {
			w.pass(time.Minute)
			w.add("web")
		}
		result := w.ok(w.current, w.named("web").With(args{"exact_count": 3, "wait": false}))
		w.want(result, "terminated_ids", `["`+oldest+`"]`)
		w.want(result, `instances.#(instance_id=="`+oldest+`").state.name`, "terminated")
		began := time.Now()
		w.want(w.ok(w.current, w.named("web").With(args{"state": "restarted"})), "reboot_success.#", "3")
		if time.Since(began) < 3*w.machines.Transition {
			t.Errorf("a stop, a start and the checks took only %v", time.Since(began))
		}
	})
}

// The script runs with a curl of the test's own, which prints its arguments.
func TestTheCallbackScriptKeepsItsValuesAsText(t *testing.T) {
	const key = `a'b"$(echo c)&d`
	var script []byte
	inWorld(t, func(w *world) {
		result := w.ok(w.current, w.named("web").With(args{"tower_callback": args{"tower_address": "127.0.0.1", "job_template_id": "a b", "host_config_key": key}}))
		w.want(result, "spec.UserData", "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER")
		script, _ = base64.StdEncoding.DecodeString(*w.launch().UserData)
	})
	folder := t.TempDir()
	curl := "#!/bin/sh\necho \"$@\" >&2\ncase \"$*\" in */v2/*) echo 404;; *) echo 201;; esac\n"
	if err := os.WriteFile(filepath.Join(folder, "curl"), []byte(curl), 0o700); err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), "/bin/sh", "-c", string(script))
	command.Env = []string{"PATH=" + folder}
	output, err := command.CombinedOutput()
	if want := "host_config_key=" + key + " https://127.0.0.1/api/v1/job_templates/a%20b/callback/"; err != nil || !strings.Contains(string(output), want) {
		t.Errorf("%v: %s", err, output)
	}
}

func TestARerunFinishesAResizeThatWasKilled(t *testing.T) {
	for call := 1; call <= 20; call++ {
		inWorld(t, func(w *world) {
			w.machines.Transition = 2 * time.Second
			id := w.add("web")
			task := w.named("web").With(args{"instance_type": "m5.large", "tags": tags{}, "purge_tags": true})
			w.pass(time.Minute)
			w.killAt(call, w.current, task)
			w.killAt(2, w.current, task)
			result := w.ok(w.current, task)
			w.want(result, "instances.0.state.name", "running")
			w.want(result, "instances.0.instance_type", "m5.large")
			w.want(result, "instances.0.tags", `{"Name":"web"}`)
			w.machines.Enter(w.stored(id), instances.Stopped)
			w.want(w.ok(w.current, task), "changed", "false")
		})
	}
}

func TestAStopThatWasMeantOutlastsAKilledResize(t *testing.T) {
	inWorld(t, func(w *world) {
		id := w.add("web")
		task := w.named("web").With(args{"instance_type": "m5.large"})
		w.killAt(5, w.current, task)
		w.pass(time.Minute)
		w.ok(w.old, args{"instance_ids": id, "state": "running", "wait": true})
		w.ok(w.old, args{"instance_ids": id, "state": "stopped", "wait": true})
		result := w.ok(w.current, task)
		w.want(result, "instances.0.state.name", "stopped")
		w.want(result, "instances.0.tags", `{"Name":"web"}`)
	})
}

func TestTheCallbackChecksTheCertificateUnlessToldNotTo(t *testing.T) {
	for _, validate := range []any{nil, true, false} {
		inWorld(t, func(w *world) {
			callback := args{"tower_address": "127.0.0.1", "job_template_id": "7", "host_config_key": "secret-key"}
			if validate != nil {
				callback["validate_certs"] = validate
			}
			w.ok(w.current, w.named("web").With(args{"aap_callback": callback}))
			script, _ := base64.StdEncoding.DecodeString(*w.launch().UserData)
			if strings.Contains(string(script), "--insecure") != (validate == false) {
				t.Errorf("validate_certs %v gives %s", validate, script)
			}
		})
	}
}

func TestALaunchThatLacksItsSourceIsRefused(t *testing.T) {
	inWorld(t, func(w *world) {
		w.add("web")
		for _, empty := range []any{"", nil} {
			for _, key := range []string{"id", "name"} {
				w.refuses(w.current, w.named("db").With(args{"launch_template": args{key: empty}}), "needs id or name")
			}
			w.refuses(w.current, w.named("web").With(args{"count": 2, "image_id": empty}), "needs image_id")
		}
	})
}

func TestAnImageFromAParameterIsLaunchedOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		id := w.add("web") // EC2 lists it with the id that the parameter held
		task := w.named("web").With(args{"image_id": "resolve:ssm:/images/web"})
		w.want(modtest.Unchanged(w.t, w.current, task), "instance_ids", `["`+id+`"]`)
		w.refuses(w.current, task.With(args{"state": "absent"}), "names a parameter")
	})
}

func TestARefusedProfileCostsAStoppedInstanceNoGoodOne(t *testing.T) {
	inWorld(t, func(w *world) {
		if _, err := iamfake.Of(w.account).CreateInstanceProfile(&iam.CreateInstanceProfileInput{InstanceProfileName: new("good")}); err != nil {
			t.Fatal(err)
		}
		task := w.named("web").With(args{"state": "stopped", "iam_instance_profile": "good"})
		w.ok(w.current, task)
		mistyped := task.With(args{"iam_instance_profile": "arn:aws:iam::123456789012:instance-profile/godo"})
		modtest.Fails(w.t, w.current, mistyped, "was put back")
		modtest.Unchanged(w.t, w.current, task)
	})
}
