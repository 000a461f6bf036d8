package schema

import (
	"strings"
	"testing"

	"example.com/hindsight/netcode/internal/wire"
)

func describe[E, I any](t *testing.T, name string, ticks wire.Ticks, commands ...any) *wire.Description {
	t.Helper()
	entity, err := OfEntity[E]()
	if err != nil {
		t.Fatal(err)
	}
	input, err := OfInput[I]()
	if err != nil {
		t.Fatal(err)
	}
	types, err := TypesOf(commands)
	if err != nil {
		t.Fatal(err)
	}
	return Describe(name, ticks, entity.Fields, input.Fields, Types{}, types)
}

func TestDifferenceNamesWhatKeepsTwoVersionsApart(t *testing.T) {
	type (
		body struct{ X float64 }
		keys struct{ Fire bool }
		say  struct{ Text string }
	)
	host := describe[body, keys](t, "tag", 0, say{})
	renamed := func() any { type say struct{ Words string }; return say{} }()
	retyped := func() any { type say struct{ Text []string }; return say{} }()
	for _, c := range []struct {
		client *wire.Description
		want   string // empty if they fit
	}{
		{describe[struct{ W, X, Y float64 }, struct{ Fire, Jump bool }](t, "tag", 0, say{}, keys{}), ""},
		{describe[struct{}, struct{}](t, "tag", 0), ""},
		{describe[body, keys](t, "chess", 0, say{}), `it runs "tag", and this client "chess"`},
		{describe[body, keys](t, "tag", 30, say{}), "the tick rate is 60 there and 30 here"},
		{describe[body, keys](t, "tag", 0, retyped), "the command say.Text is string there and slice here"},
		{describe[body, keys](t, "tag", 0, renamed), "only the host has the command say.Text, and only this client the command say.Words"},
		{describe[struct{ Y float64 }, keys](t, "tag", 0, say{}), "only the host has the entity field X, and only this client the entity field Y"},
		{describe[body, struct{ Fire int8 }](t, "tag", 0, say{}), "the input field Fire is hold,scale=1,min=0,max=1 there"},
		{describe[struct {
			X float64 `net:"owner"`
		}, keys](t, "tag", 0, say{}), ",owner here"},
		{describe[struct {
			X string `net:"bytes=9"`
		}, keys](t, "tag", 0, say{}), "bytes=9 here"},
	} {
		if got := Difference(c.client, host); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("got %q; want %q", got, c.want)
		}
		if why := Check(host, &wire.Hello{Schema: c.client.Fingerprint}); why == nil || why.Game != host {
			t.Errorf("where %q, the host answers %v in place of its description", c.want, why)
		}
	}
	if why := Check(host, &wire.Hello{Schema: describe[body, keys](t, "tag", 0, say{}).Fingerprint}); why != nil {
		t.Errorf("the same game is refused: %v", why)
	}
}
