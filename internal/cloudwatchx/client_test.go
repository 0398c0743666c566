package cloudwatchx_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/smithy-go/encoding/cbor"

	"github.com/ansiblego/ansible-go-aws/internal/awsx"
	"github.com/ansiblego/ansible-go-aws/internal/cloudwatchx"
)

// server answers each attempt in memory with its next reply, and repeats the last. A nil reply is lost.
type server struct {
	replies  []*answer
	requests []*http.Request
}

func (s *server) Do(request *http.Request) (*http.Response, error) {
	reply := s.replies[min(len(s.requests), len(s.replies)-1)]
	s.requests = append(s.requests, request)
	if reply == nil {
		return nil, io.ErrUnexpectedEOF
	}
	body := io.MultiReader(strings.NewReader(reply.body), iotest.ErrReader(reply.ending))
	return &http.Response{StatusCode: reply.status, Header: reply.header, Body: io.NopCloser(body)}, nil
}

func connect(endpoint *string, replies ...*answer) (*cloudwatch.Client, *server) {
	s := &server{replies: replies}
	cfg := aws.Config{Region: "us-east-1", BaseEndpoint: endpoint, HTTPClient: s, Credentials: aws.AnonymousCredentials{}}
	awsx.ConfigureClients(&cfg, 0, "")
	return cloudwatchx.New(cfg), s
}

// answer is a reply whose body ends with the error ending.
type answer struct {
	status int
	header http.Header
	body   string
	ending error
}

// reply takes its headers as names and values in turn.
func reply(status int, body string, headers ...string) *answer {
	header := http.Header{}
	for i := 0; i < len(headers); i += 2 {
		header.Set(headers[i], headers[i+1])
	}
	return &answer{status: status, header: header, body: body, ending: io.EOF}
}

type protocol struct {
	name     string
	endpoint *string
	headers  []string
	// alarm lists the alarm "busy", none lists no alarm, and deleted answers DeleteAlarms.
	alarm, none, deleted string
	refuse               func(status int, code string) *answer
}

var protocols = []protocol{{
	name:    "CBOR",
	headers: []string{"Smithy-Protocol", "rpc-v2-cbor"},
	alarm:   string(cbor.Encode(cbor.Map{"MetricAlarms": cbor.List{cbor.Map{"AlarmName": cbor.String("busy")}}})),
	none:    "\xbf\x6cMetricAlarms\x9f\xff\xff", // a map and a list of indefinite length
	refuse: func(status int, code string) *answer {
		body := cbor.Encode(cbor.Map{"__type": cbor.String("com.amazonaws.cloudwatch#" + code + "Exception"), "message": cbor.String("No.")})
		return reply(status, string(body), "Smithy-Protocol", "rpc-v2-cbor", "X-Amzn-Query-Error", code+";Sender")
	},
}, {
	name:     "query",
	endpoint: new("http://127.0.0.1:1"),
	alarm: "<DescribeAlarmsResponse><DescribeAlarmsResult><MetricAlarms><member><AlarmName>busy</AlarmName></member></MetricAlarms>" +
		"</DescribeAlarmsResult></DescribeAlarmsResponse>",
	none:    "<DescribeAlarmsResponse><DescribeAlarmsResult><MetricAlarms/></DescribeAlarmsResult></DescribeAlarmsResponse>",
	deleted: "<DeleteAlarmsResponse/>",
	refuse: func(status int, code string) *answer {
		return reply(status, "<ErrorResponse><Error><Code>"+code+"</Code><Message>No.</Message></Error></ErrorResponse>")
	},
}}

func (p protocol) ok(body string) *answer { return reply(200, body, p.headers...) }

func inEachProtocol(t *testing.T, test func(*testing.T, protocol)) {
	for _, p := range protocols {
		t.Run(p.name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, p) }) })
	}
}

func TestOnlyAWSGetsCBOR(t *testing.T) {
	for endpoint, wantCBOR := range map[string]bool{
		"": true, "https://vpce-1.monitoring.us-east-1.vpce.amazonaws.com": true, "http://127.0.0.1:1": false,
	} {
		api, s := connect(awsx.NilIfEmpty(&endpoint), protocols[0].refuse(403, "AccessDenied"), protocols[1].refuse(403, "AccessDenied"))
		_, _ = cloudwatchx.FindAlarm(t.Context(), api, "busy")
		if got := s.requests[0].Header.Get("Content-Type"); (got == "application/cbor") != wantCBOR {
			t.Errorf("%q got %s", endpoint, got)
		}
	}
}

func TestAReplyCutAnywhereIsRetried(t *testing.T) {
	inEachProtocol(t, func(t *testing.T, p protocol) {
		for _, whole := range []string{p.alarm, p.none} {
			for cut := range len(whole) {
				for _, ending := range []error{io.EOF, io.ErrUnexpectedEOF} { // without and with a promised length
					cutOff := p.ok(whole[:cut])
					cutOff.ending = ending
					api, s := connect(p.endpoint, cutOff, p.ok(whole))
					alarm, err := cloudwatchx.FindAlarm(t.Context(), api, "busy")
					if err != nil || (alarm != nil) != (whole == p.alarm) || len(s.requests) != 2 {
						t.Fatalf("cut after %q: %v, %v, %d requests", whole[:cut], alarm, err, len(s.requests))
					}
				}
			}
		}
	})
}

func TestAnEmptyOrForeignReplyIsNeitherAbsenceNorSuccess(t *testing.T) {
	inEachProtocol(t, func(t *testing.T, p protocol) {
		for _, status := range []int{200, 302, 404} {
			for _, body := range []string{"", "<html><body>Sign in</body></html>", `{"MetricAlarms": []}`, "ok"} {
				api, _ := connect(p.endpoint, reply(status, body))
				_, readErr := cloudwatchx.FindAlarm(t.Context(), api, "busy")
				for _, err := range []error{readErr, cloudwatchx.DeleteAlarm(t.Context(), api, "busy")} {
					if err == nil || !strings.Contains(err.Error(), "the reply ") {
						t.Errorf("%d %q: %v", status, body, err)
					}
				}
			}
		}
	})
}

func TestARefusalHasItsCodeAndIsFinal(t *testing.T) {
	inEachProtocol(t, func(t *testing.T, p protocol) {
		api, s := connect(p.endpoint, p.refuse(403, "AccessDenied"))
		_, err := cloudwatchx.FindAlarm(t.Context(), api, "busy")
		if awsx.Code(err) != "AccessDenied" || awsx.Message(err) != "No." || len(s.requests) != 1 {
			t.Fatalf("%v, %d requests", err, len(s.requests))
		}
		if !strings.Contains(err.Error(), "needs the IAM permission cloudwatch:DescribeAlarms") {
			t.Error(err)
		}
	})
}

func TestThrottlingAndServerErrorsAreWaitedOut(t *testing.T) {
	inEachProtocol(t, func(t *testing.T, p protocol) {
		api, s := connect(p.endpoint,
			p.refuse(400, "Throttling"), p.refuse(500, "InternalServiceError"), reply(502, "<html>Bad Gateway</html>"), reply(503, ""), p.ok(p.deleted))
		if err := cloudwatchx.DeleteAlarm(t.Context(), api, "busy"); err != nil || len(s.requests) != 5 {
			t.Fatalf("%v, %d requests", err, len(s.requests))
		}
	})
}

func TestALostReplyToAWrite(t *testing.T) {
	inEachProtocol(t, func(t *testing.T, p protocol) {
		api, _ := connect(p.endpoint, nil, p.refuse(404, "ResourceNotFound"))
		if err := cloudwatchx.DeleteAlarm(t.Context(), api, "busy"); err != nil {
			t.Errorf("the repeat found the alarm gone: %v", err)
		}
		api, _ = connect(p.endpoint, nil)
		if err := cloudwatchx.DeleteAlarm(t.Context(), api, "busy"); !awsx.IsUncertain(err) {
			t.Errorf("no reply ever came: %v", err)
		}
	})
}
