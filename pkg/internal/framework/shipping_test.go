package framework_test

import (
	"slices"
	"strings"
	"testing"

	"jatlas/pkg/internal/fixture"
)

func TestAnOrderReachesTheShippingService(t *testing.T) {
	t.Parallel()
	if !fixture.Long() {
		t.Skip("builds and starts two services and a broker; set JATLAS_TEST_LONG=1")
	}
	shop := fixture.ShopWithShipping(t)
	found := facts(newLoader(t).snapshot(t, shop.Classes, shop.Classpath))
	seen := strings.Split(fixture.Java(t, t.TempDir(), "-cp", joinPaths(slices.Concat(shop.Classes, shop.Classpath, []string{oracles(t)})...),
		"oracle.Shipping", shop.Classes[len(shop.Classes)-1], `{"customer":"ada","items":[{"sku":"tea","quantity":1,"unitCents":100}]}`), "\n")
	expectSame(t, []string{"parcel ada"}, only(seen, "parcel"))
	expectSame(t, only(append(seen,
		"message shop.Dispatch#enqueue(shop.OrderPlaced) -> queue:dispatch",
		"message queue:dispatch -> shop.Dispatch#ship(java.lang.String)",
		"http shop.Dispatch#ship(java.lang.String) -> shipping.ParcelController#add(java.lang.String)",
	), "http", "message"), only(found, "http", "message", "missing"))
}
