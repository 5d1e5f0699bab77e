package oracle;

import org.springframework.boot.SpringApplication;
import org.springframework.http.MediaType;
import org.springframework.web.client.RestClient;

/** Starts the shop and its shipping service, prints the routes of both, and follows one order to its parcel. */
public class Shipping {
    public static void main(String[] args) throws Exception {
        String local = "--server.address=127.0.0.1", anyPort = "--server.port=0", auto = "org.springframework.boot.autoconfigure.";
        try (var shipping = SpringApplication.run(Class.forName("shipping.ShippingApplication"), local, anyPort, "--spring.config.location=file:" + args[0] + "/",
                "--spring.autoconfigure.exclude=" + auto + "jdbc.DataSourceAutoConfiguration," + auto + "jms.artemis.ArtemisAutoConfiguration")) {
            String url = "http://127.0.0.1:" + shipping.getEnvironment().getProperty("local.server.port") + "/shipping";
            try (var shop = SpringApplication.run(Class.forName("shop.ShopApplication"), local, anyPort, "--spring.artemis.mode=embedded", "--shipping.url=" + url)) {
                RestClient.create("http://127.0.0.1:" + shop.getEnvironment().getProperty("local.server.port")).post().uri("/orders")
                    .contentType(MediaType.APPLICATION_JSON).body(args[1]).retrieve().toBodilessEntity();
                System.out.println("parcel " + RestClient.create(url).post().uri("/v1/parcels/next").retrieve().body(String.class));
                Routes.print(shop);
                Routes.print(shipping);
            }
        }
    }
}
