package ec2launchtemplate

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ansiblego/ansible-go-aws/internal/launchconfig"
	"github.com/ansiblego/ansible-go-aws/internal/sorting"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

type (
	// data is the content of a version. Versions are merged here and sent whole:
	// EC2's own inheritance cannot remove a setting, and drops volumes' snapshots.
	data = types.RequestLaunchTemplateData
	// tree is data as JSON, under the SDK's field names in lower case.
	tree = map[string]any
)

// convert copies between types whose fields have the same names, in any case.
func convert[To any](from any) (to To) {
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
			HttpEndpoint:            "enabled",
			HttpProtocolIpv6:        "disabled",
			HttpPutResponseHopLimit: new(int32(1)),
			HttpTokens:              "optional",
			InstanceMetadataTags:    "disabled",
		}
	}
	return convert[data](prune(merge(treeOf(source), given)))
}

// withoutEmpty returns d with no empty text, list or dictionary.
func withoutEmpty(d data) data { return convert[data](prune(treeOf(d))) }

// isEmpty reports whether a part of a version sets nothing.
func isEmpty(part any) bool { return prune(convert[tree](part)) == nil }

// treeOf holds only what is set in d, empty lists and texts included. It starts
// from the form of a result, because encoding/json writes an unset enum as "".
func treeOf(d data) tree {
	snakeCased := convert[tree](json.RawMessage(ansiblemod.Marshal(d)))
	return withoutUnderscores(snakeCased).(tree)
}

// withoutUnderscores turns the key image_id into imageid, at any depth.
func withoutUnderscores(value any) any {
	switch value := value.(type) {
	case tree:
		renamed := tree{}
		for key, item := range value {
			renamed[strings.ReplaceAll(key, "_", "")] = withoutUnderscores(item)
		}
		return renamed
	case []any:
		for i := range value {
			value[i] = withoutUnderscores(value[i])
		}
	}
	return value
}

// merge lays over on base, dictionary by dictionary, and returns the changed base.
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
			if key == "nodevice" || key == "value" {
				continue
			}
			value[key] = prune(item)
			if value[key] == nil {
				delete(value, key)
			}
		}
		if len(value) > 0 {
			return value
		}
	case []any:
		value = slices.DeleteFunc(value, func(item any) bool { return prune(item) == nil })
		if len(value) > 0 {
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
	return string(ansiblemod.Marshal(canonical("", prune(treeOf(d)))))
}

// canonical gives the value of a key one spelling: lists sorted, a price as a number, user data as its digest.
func canonical(key string, value any) any {
	switch value := value.(type) {
	case tree:
		for key, item := range value {
			value[key] = canonical(key, item)
		}
	case []any: // devices and interfaces state their own positions
		for i := range value {
			value[i] = canonical(key, value[i])
		}
		sorting.SortFunc(value, func(a, b any) int { return slices.Compare(ansiblemod.Marshal(a), ansiblemod.Marshal(b)) })
	case string:
		if price, err := strconv.ParseFloat(value, 64); err == nil && key == "maxprice" {
			return price
		}
		if key == "userdata" {
			return *launchconfig.UserDataDigest(&value)
		}
	}
	return value
}

// keepProfile takes over a stored ARN of the profile that want names, which saves a look-up and a needless version.
func keepProfile(want *data, stored data) {
	named := want.IamInstanceProfile
	have := stored.IamInstanceProfile
	if named != nil && named.Name != nil && have != nil {
		sameProfile := strings.HasSuffix(aws.ToString(have.Arn), "/"+*named.Name) || aws.ToString(have.Name) == *named.Name
		if sameProfile {
			want.IamInstanceProfile = have
		}
	}
	if profile := want.IamInstanceProfile; profile != nil && profile.Arn != nil { // EC2 takes the name or the ARN
		want.IamInstanceProfile = &types.LaunchTemplateIamInstanceProfileSpecificationRequest{Arn: profile.Arn}
	}
}
