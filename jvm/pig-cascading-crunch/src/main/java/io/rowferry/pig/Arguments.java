package io.rowferry.pig;

import io.rowferry.internal.Options;
import io.rowferry.internal.hadoop.JobKeys;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;

/** The arguments of a function, each as NAME=VALUE. */
final class Arguments {
  private Arguments() {}

  /** A script's functions share one configuration, so those of the last one are taken back. */
  static void apply(String[] arguments, String prefix, Configuration job) {
    String applied = "pig." + prefix + "applied";
    List<String> withdrawn = new ArrayList<>(job.getStringCollection(applied));
    withdrawn.addAll(job.getStringCollection(JobKeys.WITHDRAWN + prefix));
    List<String> keys = new ArrayList<>();
    for (String argument : arguments) {
      String[] pair = argument.split("=", 2);
      keys.add(Options.isForeignKey(pair[0]) ? pair[0] : prefix + pair[0]);
      job.set(keys.get(keys.size() - 1), pair.length == 1 ? "true" : pair[1]);
    }
    withdrawn.removeAll(keys);
    job.set(applied, String.join(",", keys));
    job.set(JobKeys.WITHDRAWN + prefix, String.join(",", withdrawn));
  }
}
