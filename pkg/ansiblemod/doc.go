// Package ansiblemod turns a typed declaration into an Ansible binary module.
//
// A [Module] names a parameter struct and a result struct, and supplies either
// Read, for a module that only reports, or Plan, for one that changes things.
// The package does the rest: argument conversion and validation by Ansible's
// rules, masking, check mode, diff, warnings, signals, panics and
// documentation. Whatever happens, standard output holds one JSON result.
//
// # Names
//
// A module answers to its Name and its Aliases, and [CalledAs] tells which one
// the task used. Replaces lists the collections whose modules of those names it
// takes the place of. This package only carries the names; whatever builds a
// collection routes them. Every Module is a [Program], so one list, and one
// executable, can hold modules of different types.
//
// # Plans
//
// A [Plan] has steps, and up to three sources for the result. After steps have
// run, Reread supplies it. In check mode, with no steps, or with no Reread, it
// is Result, or what Predict returns if that is set. Use Predict when the
// prediction needs reads of its own, which a real run should not pay for.
//
// # Parameters
//
// Each field with an arg tag is an option. Embedded structs share options
// between modules. The Go type gives the Ansible type:
//
//	string, bool, int (any size), float64   str, bool, int, float
//	Path, JSON, Bytes, Bits, any            path, json, bytes, bits, raw
//	[]T                                     list, with elements T
//	struct                                  dict with nested options
//	map[string]string, map[string]any       dict; see Text and Bool
//
// A nil pointer, slice or map means "not given". The tags are:
//
//	arg:"name,flag,..."    required, no_log, hidden, log, omitempty or apply_defaults
//	doc:"..."              the description; mandatory
//	default:"..."          converted like an argument; "" is an empty list or dict
//	choices:"a,b"          allowed values
//	choices_from:"name"    allowed values, from a named list; see below
//	aliases:"a,b"          other names
//	env:"A,B"              variables to read when the option is not given
//	min:"0" max:"9"        bounds of an integer
//	deprecated:"ns.coll 3.0.0"                   removal by version or date
//	deprecated_aliases:"old ns.coll 2030-01-01"  the same for aliases, comma-separated
//
// A no_log value is masked wherever it occurs in the result, as Ansible does,
// however short it is. A hidden value is left out of the invocation and
// otherwise treated as [Conceal] describes, which suits a script or a token
// that must not garble the names in a result. The flag log says that an
// option named like a password is none. With omitempty, null and "" mean "not
// given" under each of the option's names.
//
// A long list of choices does not belong in a tag. Give the struct that declares
// the field a method Choices() map[string][]string, and name a key in choices_from.
//
// Rules between options are data on the [Module]. A nested struct states its
// own with a method Rules() Rules. As in Ansible, an explicit null counts as
// given for those rules, unless the option has a default or is required.
//
// # Results
//
// A field with a json tag is written under that name; a nil slice or map is
// then empty, a nil pointer is null, and omitempty leaves both out. Its doc tag
// describes it. A field without a tag is named in snake_case and is left out
// when nil or an empty string, which lets the structs of an API client pass
// straight through. Embedded structs are flattened, and an outer field hides
// an embedded one of the same name. Map keys stay as they are, times are
// written as Python writes them, and json.RawMessage is inserted as JSON.
package ansiblemod
