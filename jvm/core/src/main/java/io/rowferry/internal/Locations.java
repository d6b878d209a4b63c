package io.rowferry.internal;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells stores from files. */
public final class Locations {
  private static final Pattern URL = Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*)://");

  private Locations() {}

  /** Empty for a path. */
  public static String scheme(String location) {
    Matcher url = URL.matcher(location);
    return url.lookingAt() ? url.group(1).toLowerCase(Locale.ROOT) : "";
  }

  /** The name of the store's connector, or empty for files. */
  public static String store(String location) {
    return String.join("", Native.facts("stores", scheme(location), "name"));
  }

  public static boolean isStore(String location) {
    return !store(location).isEmpty();
  }

  public static boolean isIndex(String location) {
    return store(location).equals("elasticsearch");
  }

  /** Whether it is written as a folder, as it is unless its name has an extension. */
  public static boolean namesFolder(String location) {
    return !isStore(location) && location.lastIndexOf('.') < location.lastIndexOf('/');
  }

  /** The extension of a part file, with its dot, by the options "to" and "out-file-compression". */
  public static String extension(Options options) {
    String format = options.has("to") ? options.get("to").toLowerCase(Locale.ROOT) : "parquet";
    String codec = String.valueOf(options.get("out-file-compression")).toLowerCase(Locale.ROOT);
    return "." + format + (codec.equals("gzip") ? ".gz" : codec.equals("bzip2") ? ".bz2" : codec.equals("zstd") ? ".zst" : "");
  }

  /** The schemes of all URLs in a text, such as the value of an option. */
  static void findSchemes(String text, java.util.Set<String> found) {
    for (Matcher url = URL.matcher(text); url.find(); ) {
      found.add(url.group(1));
    }
  }
}
