package ec2fake

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/tidwall/gjson"

	"github.com/ansiblego/ansible-go-aws/internal/awstest"
)

// kind says how resources of type T are searched. Paths are gjson's, in the JSON of a T.
type kind[T any] struct {
	idPath   string
	notFound string            // the code for an id that does not exist
	filters  map[string]string // the path of each filter's value. Filters on tags are added.
}

// The names of the filters are from the SDK's comments on each operation's input.
var (
	vpcKind = kind[types.Vpc]{"VpcId", "InvalidVpcID.NotFound", map[string]string{
		"cidr":       "CidrBlock",
		"is-default": "IsDefault",
		"owner-id":   "OwnerId",
		"state":      "State",
		"vpc-id":     "VpcId",
	}}
	subnetKind = kind[types.Subnet]{"SubnetId", "InvalidSubnetID.NotFound", map[string]string{
		"availability-zone": "AvailabilityZone",
		"cidr-block":        "CidrBlock",
		"default-for-az":    "DefaultForAz",
		"state":             "State",
		"subnet-id":         "SubnetId",
		"vpc-id":            "VpcId",
	}}
	securityGroupKind = kind[types.SecurityGroup]{"GroupId", "InvalidGroup.NotFound", map[string]string{
		"description": "Description",
		"group-id":    "GroupId",
		"group-name":  "GroupName",
		"vpc-id":      "VpcId",
	}}
	imageKind = kind[types.Image]{"ImageId", "InvalidAMIID.NotFound", map[string]string{
		"architecture":        "Architecture",
		"hypervisor":          "Hypervisor",
		"image-id":            "ImageId",
		"is-public":           "Public",
		"name":                "Name",
		"owner-alias":         "ImageOwnerAlias",
		"owner-id":            "OwnerId",
		"platform":            "Platform",
		"product-code":        "ProductCodes.#.ProductCodeId",
		"root-device-type":    "RootDeviceType",
		"state":               "State",
		"virtualization-type": "VirtualizationType",
	}}
	instanceKind = kind[types.Instance]{"InstanceId", "InvalidInstanceID.NotFound", map[string]string{
		"availability-zone":                      "Placement.AvailabilityZone",
		"client-token":                           "ClientToken",
		"network-interface.network-interface-id": "NetworkInterfaces.#.NetworkInterfaceId",
		"image-id":                               "ImageId",
		"instance-id":                            "InstanceId",
		"instance-state-name":                    "State.Name",
		"instance-type":                          "InstanceType",
		"instance.group-id":                      "SecurityGroups.#.GroupId",
		"instance.group-name":                    "SecurityGroups.#.GroupName",
		"key-name":                               "KeyName",
		"private-ip-address":                     "PrivateIpAddress",
		"subnet-id":                              "SubnetId",
		"vpc-id":                                 "VpcId",
	}}
	templateKind = kind[types.LaunchTemplate]{"LaunchTemplateId", "InvalidLaunchTemplateId.NotFound", map[string]string{
		"launch-template-name": "LaunchTemplateName",
	}}
)

// anyTagFilters look at every tag of a resource of any kind.
var anyTagFilters = map[string]string{"tag-key": "Tags.#.Key", "tag-value": "Tags.#.Value"}

// search returns copies of the items that pass every filter and, if ids are given, have one of them. Each id must exist.
func (k kind[T]) search(items []T, ids []string, filters []types.Filter) ([]T, error) {
	if err := k.checkFilters(filters); err != nil {
		return nil, err
	}
	found := []T{}
	exists := map[string]bool{}
	for _, item := range items {
		text, err := json.Marshal(item)
		if err != nil {
			return nil, err
		}
		fields := gjson.ParseBytes(text)
		id := fields.Get(k.idPath).Str
		exists[id] = true
		if (len(ids) == 0 || slices.Contains(ids, id)) && k.passes(fields, filters) {
			found = append(found, awstest.Copy[T](item))
		}
	}
	for _, id := range ids {
		if !exists[id] {
			return nil, awstest.Refusal(k.notFound, "The ID '%s' does not exist", id)
		}
	}
	return found, nil
}

// page is search for an operation that pages only if it is given a size, which it cannot be together with ids.
func (k kind[T]) page(items []T, ids []string, filters []types.Filter, token *string, size *int32) ([]T, *string, error) {
	if size != nil && len(ids) > 0 {
		return nil, nil, awstest.Refusal("InvalidParameterCombination", "A list of ids cannot be used with the parameter maxResults")
	}
	found, err := k.search(items, ids, filters)
	if err != nil || size == nil {
		return found, nil, err
	}
	return awstest.Page(awstest.Paging{Most: 1000, Code: "InvalidParameterValue"}, found, token, size)
}

// checkFilters keeps the limit of 200 values ("Find your Amazon EC2 resources" in its guide).
func (k kind[T]) checkFilters(filters []types.Filter) error {
	for _, filter := range filters {
		name := *filter.Name
		if k.filters[name] == "" && anyTagFilters[name] == "" && !strings.HasPrefix(name, "tag:") {
			return invalid("The filter '%s' is invalid", name)
		}
		if len(filter.Values) > 200 {
			return awstest.Refusal("FilterLimitExceeded", "The maximum number of filter values specified on a single call is 200")
		}
	}
	return nil
}

func (k kind[T]) passes(item gjson.Result, filters []types.Filter) bool {
	for _, filter := range filters {
		if !anyMatches(filter.Values, k.values(item, *filter.Name)) {
			return false
		}
	}
	return true
}

// values returns what a filter looks at in an item.
func (k kind[T]) values(item gjson.Result, filter string) []gjson.Result {
	if path := anyTagFilters[filter]; path != "" {
		return item.Get(path).Array()
	}
	key, onTag := strings.CutPrefix(filter, "tag:")
	if !onTag {
		return item.Get(k.filters[filter]).Array()
	}
	for _, tag := range item.Get("Tags").Array() {
		if tag.Get("Key").Str == key {
			return tag.Get("Value").Array()
		}
	}
	return nil
}

// wildcards turns a quoted filter value into a regular expression. A backslash makes *, ? or itself literal.
var wildcards = strings.NewReplacer(`\\\\`, `\\`, `\\\*`, `\*`, `\\\?`, `\?`, `\*`, `.*`, `\?`, `.?`)

func hasWildcard(pattern string) bool { return strings.ContainsAny(pattern, `*?\`) }

func anyMatches(patterns []string, values []gjson.Result) bool {
	for _, pattern := range patterns {
		matches := func(value string) bool { return value == pattern }
		if hasWildcard(pattern) {
			matches = regexp.MustCompile("^" + wildcards.Replace(regexp.QuoteMeta(pattern)) + "$").MatchString
		}
		for _, value := range values {
			if matches(value.String()) {
				return true
			}
		}
	}
	return false
}
