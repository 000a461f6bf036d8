package seats

import "testing"

func TestOnlyADeadWindowsTokenIsTakenOver(t *testing.T) {
	folder := t.TempDir()
	claim := func(address, want string) *Keeper {
		t.Helper()
		k, token := Claim(folder, address)
		if k == nil || token != want {
			t.Fatalf("got %v with the token %q, want %q", k, token, want)
		}
		return k
	}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	first := claim("a", "")
	check(first.Keep("one"))
	second := claim("a", "")
	check(second.Keep("two"))

	check(first.Release())
	check(second.lock.Unlock()) // as its death does
	check(claim("b", "").Release())
	check(claim("a", "two").Release())
	check(claim("a", "").Release())
}
