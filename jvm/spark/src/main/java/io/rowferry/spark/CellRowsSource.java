package io.rowferry.spark;

import io.rowferry.hadoop.SpreadSheetCellDAO;
import io.rowferry.internal.Options;
import io.rowferry.internal.hadoop.HadoopStorage;
import io.rowferry.internal.hadoop.JobKeys;
import io.rowferry.mapred.ExcelFileInputFormat;
import java.util.Arrays;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.ArrayWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.sources.RelationProvider;
import org.apache.spark.sql.types.StructType;

/** The format "rowferry-cells": each row of a workbook as an array of cells, as in HadoopOffice. */
public final class CellRowsSource implements DataSourceRegister, RelationProvider {
  private static final String SCHEMA = "rows "
      + "array<struct<formattedValue:string,comment:string,"
      + "formula:string,address:string,sheetName:string>>";

  @Override
  public String shortName() {
    return "rowferry-cells";
  }

  @Override
  public BaseRelation createRelation(
      SQLContext context, scala.collection.immutable.Map<String, String> options) {
    return new CellRows(new Request(context.sparkSession(), options));
  }

  private static Row rowOf(ArrayWritable cells) {
    return RowFactory.create(
        (Object) Arrays.stream(cells.get()).map(CellRowsSource::fieldsOf).toArray(Row[] ::new));
  }

  private static Row fieldsOf(Writable present) {
    SpreadSheetCellDAO cell =
        present == null ? new SpreadSheetCellDAO() : (SpreadSheetCellDAO) present;
    return RowFactory.create(cell.getFormattedValue(), cell.getComment(), cell.getFormula(),
        cell.getAddress(), cell.getSheetName());
  }

  private static final class CellRows
      extends BaseRelation implements org.apache.spark.sql.sources.TableScan {
    private final Request request;

    CellRows(Request request) {
      this.request = request;
    }

    @Override
    public SQLContext sqlContext() {
      return request.spark.sqlContext();
    }

    @Override
    public StructType schema() {
      return StructType.fromDDL(SCHEMA);
    }

    @Override
    public RDD<Row> buildScan() {
      JobConf job = new JobConf(request.hadoop);
      request.keys.forEach(
          (key, value) -> job.set(Options.isForeignKey(key) ? key : JobKeys.READ + key, value));
      FileInputFormat.setInputPaths(
          job, request.locations.stream().map(HadoopStorage::path).toArray(Path[] ::new));
      return JavaSparkContext.fromSparkContext(request.spark.sparkContext())
          .hadoopRDD(job, ExcelFileInputFormat.class, Text.class, ArrayWritable.class)
          .map(record -> rowOf(record._2()))
          .rdd();
    }
  }
}
