package example;

import org.apache.commons.csv.CSVFormat;

public class Greeting {
  public static void main(String[] words) {
    System.out.println(CSVFormat.DEFAULT.format((Object[]) words));
  }
}
