package shop;

class VoucherDiscountTest extends DiscountContract {
    @Override
    Discount discount() {
        return order -> 500;
    }
}
