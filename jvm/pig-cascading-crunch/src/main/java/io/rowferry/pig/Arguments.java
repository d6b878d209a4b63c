package io.rowferry.pig;

import io.rowferry.internal.Options;
import org.apache.hadoop.conf.Configuration;

/** The arguments of a function, each as NAME=VALUE. */
final class Arguments {
  private Arguments() {}

  static void apply(String[] arguments, String prefix, Configuration job) {
    for (String argument : arguments) {
      String[] pair = argument.split("=", 2);
      job.set(Options.isForeignKey(pair[0]) ? pair[0] : prefix + pair[0], pair.length == 1 ? "true" : pair[1]);
    }
  }
}
