package dev.lull.stream.state;

import java.util.Map;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.WriteBufferManager;

/**
 * Gives all stores of the process one budget outside the heap. Left alone, each store of each
 * partition would take up to 100 MB.
 */
public final class RocksDbMemory implements RocksDBConfigSetter {

  private static final long TOTAL_BYTES = 256L << 20;
  private static final long WRITE_BUFFER_BYTES = 128L << 20;

  /** Made on first use, when Streams has loaded the native library, and kept until the end. */
  private static final class Shared {
    static final Cache CACHE = new LRUCache(TOTAL_BYTES);
    static final WriteBufferManager WRITE_BUFFERS =
        new WriteBufferManager(WRITE_BUFFER_BYTES, CACHE);
  }

  @Override
  public void setConfig(String store, Options options, Map<String, Object> settings) {
    BlockBasedTableConfig table = (BlockBasedTableConfig) options.tableFormatConfig();
    options.setTableFormatConfig(table.setBlockCache(Shared.CACHE));
    options.setWriteBufferManager(Shared.WRITE_BUFFERS);
    // Most ids and many keys that are looked up are new, which a Bloom filter tells without a
    // search.
    options.setMemtablePrefixBloomSizeRatio(0.05).setMemtableWholeKeyFiltering(true);
  }

  @Override
  public void close(String store, Options options) {
    // The cache and the write buffers are shared, so closing one store leaves them open.
  }
}
