package io.rowferry.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** Loads the engine from the jar, or from the file that the property rowferry.native names. */
final class NativeLibrary {
  private NativeLibrary() {}

  static void load() {
    String given = System.getProperty("rowferry.native");
    if (given != null) {
      loadFrom(Paths.get(given).toAbsolutePath().getParent());
      return;
    }
    String platform = System.getProperty("os.name") + "-" + System.getProperty("os.arch");
    String parent = System.getProperty("rowferry.tmpdir", System.getProperty("java.io.tmpdir"));
    try {
      unpackAndLoad("/io/rowferry/native/" + platform + "/", Paths.get(parent).toAbsolutePath());
    } catch (IOException | UnsatisfiedLinkError failure) {
      throw new UnsatisfiedLinkError("rowferry cannot load its engine for " + platform + " from "
          + parent + ": " + failure
          + ". It needs Linux on x86-64 with glibc 2.28, and a folder without noexec, which"
          + " the system property rowferry.tmpdir may name");
    }
  }

  /** Loaded libraries outlive their files, so even a killed process leaves nothing behind. */
  private static void unpackAndLoad(String resources, Path parent) throws IOException {
    Path folder = Files.createTempDirectory(Files.createDirectories(parent), "rowferry");
    try (BufferedReader index =
             new BufferedReader(new InputStreamReader(open(resources + "index"), UTF_8))) {
      for (String name = index.readLine(); name != null; name = index.readLine()) {
        try (InputStream library = open(resources + name)) {
          Files.copy(library, folder.resolve(name));
        }
      }
      loadFrom(folder);
    } finally {
      for (File file : folder.toFile().listFiles()) {
        file.delete();
      }
      folder.toFile().delete();
    }
  }

  /** Arrow's allocator crashes once the thread that loaded it has ended, so that one never ends. */
  private static void loadFrom(Path folder) {
    CompletableFuture<Error> outcome = new CompletableFuture<>();
    Thread keeper = new Thread(() -> loadAndStay(folder, outcome), "rowferry-loader");
    keeper.setDaemon(true);
    keeper.setContextClassLoader(null);
    keeper.start();
    Error failure = outcome.join();
    if (failure != null) {
      throw failure;
    }
    // It looks up a class that this thread is initialising.
    System.load(folder.resolve("librowferry_jni.so").toString());
  }

  private static void loadAndStay(Path folder, CompletableFuture<Error> outcome) {
    try {
      System.load(folder.resolve("librowferry.so").toString());
    } catch (Error | RuntimeException failure) {
      outcome.complete(new UnsatisfiedLinkError(failure.toString()));
      return;
    }
    outcome.complete(null);
    while (true) {
      LockSupport.park();
      Thread.interrupted();
    }
  }

  private static InputStream open(String resource) throws IOException {
    InputStream stream = NativeLibrary.class.getResourceAsStream(resource);
    if (stream == null) {
      throw new IOException("the jar lacks " + resource);
    }
    return stream;
  }
}
