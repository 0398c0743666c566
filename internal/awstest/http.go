package awstest

import (
	"fmt"
	"net/http"
	"reflect"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
)

// queryServices names the SDK's package for each API version that a request of the query protocol can give.
var queryServices = map[string]string{
	"2010-05-08": "iam",
	"2010-08-01": "cloudwatch",
	"2011-01-01": "autoscaling",
	"2011-06-15": "sts",
	"2012-06-01": "elasticloadbalancing",
	"2015-12-01": "elasticloadbalancingv2",
}

// ServeHTTP speaks AWS's query protocol, so that real programs can call the account.
func (a *Account) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	action := r.FormValue("Action")
	inputType := a.inputType(queryServices[r.FormValue("Version")], action)
	if inputType == nil {
		writeRefusal(w, Refusal("InvalidAction", "the fake has no %s", action))
		return
	}
	input := reflect.New(inputType.Elem())
	if err := decodeStruct(nest(r.Form), input.Elem()); err != nil {
		writeRefusal(w, Refusal("MalformedInput", "%v", err))
		return
	}
	output, err := a.invoke("", input.Interface())
	if err != nil {
		writeRefusal(w, err)
		return
	}
	w.Header().Set("Content-Type", "text/xml")
	fmt.Fprintf(w, "<%sResponse>", action)
	encode(w, action+"Result", reflect.ValueOf(output))
	fmt.Fprintf(w, "</%sResponse>", action)
}

// inputType returns nil if no service has the operation.
func (a *Account) inputType(service, operation string) reflect.Type {
	for input := range a.operations {
		if s, o := namesOf(input); s == service && o == operation {
			return input
		}
	}
	return nil
}

func writeRefusal(w http.ResponseWriter, err error) {
	if awsx.Code(err) == "" {
		panic(http.ErrAbortHandler) // not an answer of AWS's, so the connection drops
	}
	type detail struct{ Code, Message string }
	reply := struct{ Error detail }{detail{awsx.Code(err), awsx.Message(err)}}
	w.Header().Set("Content-Type", "text/xml")
	w.WriteHeader(http.StatusBadRequest)
	encode(w, "ErrorResponse", reflect.ValueOf(reply))
}
