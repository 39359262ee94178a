package call

import "testing"

func TestWhichHostsMayBeServices(t *testing.T) {
	for host, want := range map[string]string{
		"web":                         "home/web, perhaps",
		"web.shop":                    "shop/web, perhaps",
		"example.com":                 "com/example, perhaps",
		"web.shop.svc":                "shop/web",
		"Web.shop.svc.cluster.local.": "shop/web",
		"web.shop.svc.example.com":    "shop/web, perhaps",
		"hooks.example.com":           "",
		"localhost":                   "",
		"::1":                         "",
	} {
		got := ""
		switch name, possible, certain := serviceName(host, "home"); {
		case certain:
			got = name.String()
		case possible:
			got = name.String() + ", perhaps"
		}
		if got != want {
			t.Errorf("%s is %q, want %q", host, got, want)
		}
	}
}
