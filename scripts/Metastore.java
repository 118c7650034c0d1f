import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TSetIpAddressProcessor;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Hive's metastore on Derby, for scripts/test-cluster. Its own main method would listen on every address. */
class Metastore {
    /** The metastore makes an empty folder for each table, and has no libraries for S3 or Azure. It makes those on this machine. */
    public static class Folders extends RawLocalFileSystem {
        private URI bucket;

        @Override
        public void initialize(URI uri, Configuration settings) throws IOException {
            bucket = uri.resolve("/");
            super.initialize(uri, settings);
        }

        @Override
        public URI getUri() {
            // The superclass's constructor asks before the bucket is known.
            return bucket == null ? super.getUri() : bucket;
        }

        @Override
        public File pathToFile(Path path) {
            return new File(System.getProperty("folders"), path.toUri().getPath());
        }
    }

    /** Takes the port and a folder. */
    public static void main(String[] arguments) throws Exception {
        System.setProperty("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
        System.setProperty("datanucleus.schema.autoCreateAll", "true");
        System.setProperty("datanucleus.connectionPoolingType", "HikariCP");
        System.setProperty("hive.metastore.schema.verification", "false");
        System.setProperty("hive.metastore.disallow.incompatible.col.type.changes", "false");
        System.setProperty("hive.metastore.warehouse.dir", "file://" + arguments[1] + "/warehouse");
        HiveConf settings = new HiveConf();
        System.setProperty("folders", arguments[1]);
        for (String scheme : List.of("s3", "abfs", "abfss")) {
            settings.set("fs." + scheme + ".impl", Folders.class.getName());
        }
        TxnDbUtil.prepDb(settings);
        var handler = RetryingHMSHandler.getProxy(settings, new HiveMetaStore.HMSHandler("test", settings), false);
        var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[0]));
        new TThreadPoolServer(new TThreadPoolServer.Args(new TServerSocket(address))
                        .processor(new TSetIpAddressProcessor<>(handler)))
                .serve();
    }
}
