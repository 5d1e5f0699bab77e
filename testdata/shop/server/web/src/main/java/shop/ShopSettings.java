package shop;

import org.springframework.boot.context.properties.ConfigurationProperties;

@ConfigurationProperties("shop")
public class ShopSettings {
    private int bulkPercent;

    public int getBulkPercent() {
        return bulkPercent;
    }

    public void setBulkPercent(int bulkPercent) {
        this.bulkPercent = bulkPercent;
    }
}
