/**
 * Reads Parquet files as Java objects, with the classes and the type mapping of parquet-io-java.
 */
package io.rowferry.parquet;
