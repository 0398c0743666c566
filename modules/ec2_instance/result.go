package ec2instance

import (
	"cmp"
	"encoding/json"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/ec2x"
	"github.com/ansiblego/ansible-go-aws/internal/instances"
	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/sets"
)

type result struct {
	Instances        []instance       `json:"instances" doc:"Every match and every new instance, as ec2_instance_facts gives them. In check mode, as they still are."`
	InstanceIDs      []string         `json:"instance_ids" doc:"Their ids. A task that fails after its launch returns them too."`
	ChangedIDs       []string         `json:"changed_ids" doc:"The instances that were launched."`
	TerminatedIDs    []string         `json:"terminated_ids" doc:"The instances that exact_count terminated. instance_ids still has them."`
	Changes          []map[string]any `json:"changes" doc:"The requests that changed an attribute, with the API's names."`
	Spec             map[string]any   `json:"spec,omitempty" returned:"on a launch" doc:"The request of the launch, with the API's names and its user data masked."`
	Msg              string           `json:"msg" doc:"What was done."`
	StartSuccess     []string         `json:"start_success" doc:"The instances that were started."`
	StopSuccess      []string         `json:"stop_success" doc:"The instances that were stopped."`
	RebootSuccess    []string         `json:"reboot_success" doc:"The instances that were restarted or started."`
	TerminateSuccess []string         `json:"terminate_success" doc:"The instances that state=absent terminated."`
	StartFailed      []string         `json:"start_failed" doc:"Empty, unless the task fails: then the instances that it was to start."`
	StopFailed       []string         `json:"stop_failed" doc:"Empty, unless the task fails: then the instances that it was to stop."`
	RebootFailed     []string         `json:"reboot_failed" doc:"Empty, unless the task fails: then the instances that it was to restart."`
	TerminateFailed  []string         `json:"terminate_failed" doc:"Empty, unless the task fails: then the instances that it was to terminate."`
}

type instance struct {
	*types.Instance
	Tags map[string]string `json:"tags" doc:"The instance's tags."`
}

func (r *planner) result() *result {
	f, out := r.fleet, r.out
	out.InstanceIDs = sets.Sorted(instances.IDs(f.Matches), f.Launched)
	out.ChangedIDs = f.Launched
	for _, i := range f.Latest(out.InstanceIDs) {
		out.Instances = append(out.Instances, instance{Instance: i, Tags: ec2x.Tags(i.Tags)})
	}
	for _, change := range r.changes {
		out.Changes = append(out.Changes, withAPINames(change))
	}
	if len(out.InstanceIDs) == 0 && out.Spec == nil {
		out.Msg = "No matching instances found"
	}
	out.Msg = cmp.Or(out.Msg, "Instances present")
	return &out
}

func specOf(request ec2.RunInstancesInput, count int) map[string]any {
	request.UserData = launchconfig.MaskUserData(request.UserData)
	request.MinCount = new(int32(count))
	request.MaxCount = request.MinCount
	return withAPINames(request)
}

// withAPINames turns a request into a dictionary of the fields that are set.
func withAPINames(request any) (fields map[string]any) {
	text, _ := json.Marshal(request) // the SDK's requests hold only plain data
	_ = json.Unmarshal(text, &fields)
	tidy(fields)
	return fields
}

// tidy drops the fields that are not set, and makes the numbers whole again.
func tidy(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			tidy(item)
		}
	case map[string]any:
		for key, item := range value {
			// The SDK holds an unset enum as "". These two are texts, for which "" is a value.
			if item == nil || item == "" && key != "Value" && key != "NoDevice" {
				delete(value, key)
			}
			if number, isNumber := item.(float64); isNumber {
				value[key] = int64(number)
			}
			tidy(item)
		}
	}
}
