package io.rowferry.hadoop;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;

/** One cell, with the fields and the serialized form that it has in HadoopOffice. */
public class SpreadSheetCellDAO implements Writable, Serializable {
  private static final long serialVersionUID = 1L;

  private String formattedValue;
  private String comment;
  private String formula;
  private String address;
  private String sheetName;

  public SpreadSheetCellDAO() {
    this("", "", "", "", "");
  }

  /** In writing, a formula outranks the value. The address is such as "B7". */
  public SpreadSheetCellDAO(
      String formattedValue, String comment, String formula, String address, String sheetName) {
    this.formattedValue = formattedValue;
    this.comment = comment;
    this.formula = formula;
    this.address = address;
    this.sheetName = sheetName;
  }

  public void set(SpreadSheetCellDAO other) {
    formattedValue = other.getFormattedValue();
    comment = other.getComment();
    formula = other.getFormula();
    address = other.getAddress();
    sheetName = other.getSheetName();
  }

  public String getFormattedValue() {
    return formattedValue;
  }

  public String getComment() {
    return comment;
  }

  public String getFormula() {
    return formula;
  }

  public String getAddress() {
    return address;
  }

  public String getSheetName() {
    return sheetName;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    for (String field : new String[] {formattedValue, comment, formula, address, sheetName}) {
      Text.writeString(out, field == null ? "" : field);
    }
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    formattedValue = Text.readString(in);
    comment = Text.readString(in);
    formula = Text.readString(in);
    address = Text.readString(in);
    sheetName = Text.readString(in);
  }
}
