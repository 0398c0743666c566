package ec2launchtemplate

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type (
	// data is the content of a version. Versions are merged here and sent whole:
	// EC2's own inheritance cannot remove a setting, and drops volumes' snapshots.
	data = types.RequestLaunchTemplateData
	// tree is data as JSON, under the SDK's field names in lower case.
	tree = map[string]any
)

// recast copies between types whose fields have the same names, in any case.
func recast[To any](from any) (to To) {
	text, err := json.Marshal(from)
	if err == nil {
		err = json.Unmarshal(text, &to)
	}
	if err != nil {
		panic(fmt.Sprintf("%T does not fit %T: %v", from, to, err))
	}
	return to
}

// overlay lays the given settings over those of the source version.
func overlay(source data, given tree) data {
	if given["metadataoptions"] != nil && source.MetadataOptions == nil {
		source.MetadataOptions = &types.LaunchTemplateInstanceMetadataOptionsRequest{
			HttpEndpoint: "enabled", HttpProtocolIpv6: "disabled", HttpPutResponseHopLimit: new(int32(1)), HttpTokens: "optional", InstanceMetadataTags: "disabled",
		}
	}
	return recast[data](prune(merge(treeOf(source), given)))
}

// withoutEmpty returns d with no empty text, list or dictionary.
func withoutEmpty(d data) data { return recast[data](prune(treeOf(d))) }

// isEmpty reports whether a part of a version sets nothing.
func isEmpty(part any) bool { return prune(recast[tree](part)) == nil }

// treeOf holds only what is set in d, empty lists and texts included. It starts
// from the form of a result, because encoding/json writes an unset enum as "".
func treeOf(d data) tree {
	var joined func(any) any
	joined = func(value any) any {
		switch value := value.(type) {
		case tree:
			renamed := tree{}
			for key, item := range value {
				renamed[strings.ReplaceAll(key, "_", "")] = joined(item)
			}
			return renamed
		case []any:
			for i := range value {
				value[i] = joined(value[i])
			}
		}
		return value
	}
	return joined(recast[tree](json.RawMessage(ansiblemod.Marshal(d)))).(tree)
}

func merge(base, over tree) tree {
	for key, value := range over {
		inner, isTree := value.(tree)
		if under, both := base[key].(tree); both && isTree {
			value = merge(under, inner)
		}
		base[key] = value
	}
	return base
}

// prune removes what is empty, and returns nil when nothing is left.
func prune(value any) any {
	switch value := value.(type) {
	case tree:
		for key, item := range value {
			// In these two keys, empty text is a value.
			if key != "nodevice" && key != "value" {
				if value[key] = prune(item); value[key] == nil {
					delete(value, key)
				}
			}
		}
		if len(value) > 0 {
			return value
		}
	case []any:
		if value = slices.DeleteFunc(value, func(item any) bool { return prune(item) == nil }); len(value) > 0 {
			return value
		}
	default:
		if value != "" {
			return value
		}
	}
	return nil
}

// fingerprint is equal for versions that launch the same, and "null" for one with no settings.
func fingerprint(d data) string {
	var canonical func(key string, value any) any
	canonical = func(key string, value any) any {
		switch value := value.(type) {
		case tree:
			for key, item := range value {
				value[key] = canonical(key, item)
			}
		case []any: // devices and interfaces state their own positions
			for i := range value {
				value[i] = canonical(key, value[i])
			}
			slices.SortFunc(value, func(a, b any) int { return slices.Compare(ansiblemod.Marshal(a), ansiblemod.Marshal(b)) })
		case string:
			if price, err := strconv.ParseFloat(value, 64); err == nil && key == "maxprice" {
				return price
			}
			if key == "userdata" {
				return strings.Join(strings.Fields(value), "")
			}
		}
		return value
	}
	return string(ansiblemod.Marshal(canonical("", prune(treeOf(d)))))
}

// keepProfile takes over a stored ARN of the profile that want names, which saves a look-up and a needless version.
func keepProfile(want *data, stored data) {
	named, have := want.IamInstanceProfile, stored.IamInstanceProfile
	if named != nil && named.Name != nil && have != nil && (strings.HasSuffix(aws.ToString(have.Arn), "/"+*named.Name) || aws.ToString(have.Name) == *named.Name) {
		want.IamInstanceProfile = have
	}
	if profile := want.IamInstanceProfile; profile != nil && profile.Arn != nil { // EC2 takes the name or the ARN
		want.IamInstanceProfile = &types.LaunchTemplateIamInstanceProfileSpecificationRequest{Arn: profile.Arn}
	}
}
