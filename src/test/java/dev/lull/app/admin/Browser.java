package dev.lull.app.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lull.testing.Program;
import dev.lull.testing.Wait;
import java.io.File;
import java.util.List;
import java.util.Map;
import org.openqa.selenium.By;
import org.openqa.selenium.ElementNotInteractableException;
import org.openqa.selenium.Keys;
import org.openqa.selenium.NoSuchElementException;
import org.openqa.selenium.Rectangle;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium. Every step waits for what it needs, since pages redraw by themselves. */
final class Browser implements AutoCloseable {

  private final ChromeDriver driver;

  Browser() {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(Program.require("chromium"))
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-extensions",
                "--disable-smooth-scrolling",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--window-size=1400,1000");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "WARNING"));
    // Given both programs, Selenium looks for nothing and downloads nothing.
    ChromeDriverService service =
        new ChromeDriverService.Builder()
            .usingDriverExecutable(new File(Program.require("chromedriver")))
            .build();
    driver = new ChromeDriver(service, options);
  }

  /** In pages opened from now on, timers of two seconds and no others end after 200 ms. */
  void hurryRefreshes() {
    String script =
        """
        const wait = setTimeout;
        setTimeout = (task, millis) => wait(task, millis === 2000 ? 200 : millis);
        """;
    driver.executeCdpCommand("Page.addScriptToEvaluateOnNewDocument", Map.of("source", script));
  }

  void open(String url) {
    driver.get(url);
  }

  void reload() {
    driver.navigate().refresh();
  }

  Object evaluate(String expression) {
    return driver.executeScript("return " + expression);
  }

  /** The text of each element that a CSS selector finds, read in one step. */
  List<String> texts(String selector) {
    List<?> texts =
        (List<?>)
            driver.executeScript(
                "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText ?? '')",
                selector);
    return texts.stream().map(String::valueOf).toList();
  }

  void awaitText(String selector, String... parts) {
    Wait.until(() -> assertThat(String.join("\n", texts(selector))).contains(parts));
  }

  void awaitCount(String selector, int count) {
    Wait.until(() -> assertThat(texts(selector)).hasSize(count));
  }

  /** Clicks the first button or link with this text. */
  void click(String label) {
    retrying(() -> driver.findElement(control(label)).click());
  }

  /** A double click whose second half comes after the page has had time to answer the first. */
  void doubleClick(String label, Runnable between) {
    pointAt(label);
    Rectangle box = driver.findElement(control(label)).getRect();
    for (int count = 1; count <= 2; count++) {
      for (String type : List.of("mousePressed", "mouseReleased")) {
        driver.executeCdpCommand(
            "Input.dispatchMouseEvent",
            Map.of(
                "type",
                type,
                "button",
                "left",
                "clickCount",
                count,
                "x",
                box.x + 5,
                "y",
                box.y + 5));
      }
      if (count == 1) {
        between.run();
      }
    }
  }

  void pointAt(String label) {
    retrying(() -> new Actions(driver).moveToElement(driver.findElement(control(label))).perform());
  }

  void pointAtFirst(String selector) {
    retrying(
        () ->
            new Actions(driver)
                .moveToElement(driver.findElement(By.cssSelector(selector)))
                .perform());
  }

  void pointAway() {
    new Actions(driver).moveToLocation(0, 0).perform();
  }

  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  /** An empty name restores the machine's zone. */
  void setTimeZone(String name) {
    driver.executeCdpCommand("Emulation.setTimezoneOverride", Map.of("timezoneId", name));
  }

  /** A width of 0 restores the window's. */
  void setWidth(int pixels) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", pixels, "height", 0, "deviceScaleFactor", 0, "mobile", false));
  }

  /** Clicks a button of the open dialog. */
  void answer(String label) {
    retrying(() -> driver.findElement(By.xpath("//dialog//button[.='" + label + "']")).click());
    awaitCount("dialog", 0);
  }

  /** Replaces a field's text in one step, as pasting does. A final line break presses Enter. */
  void type(String name, String text) {
    retrying(
        () -> {
          WebElement field = driver.findElement(By.name(name));
          field.clear();
          driver.executeScript("arguments[0].focus()", field);
        });
    driver.executeCdpCommand("Input.insertText", Map.of("text", text.stripTrailing()));
    if (text.endsWith("\n")) {
      press(Keys.ENTER);
    }
  }

  /** The warnings and errors that the browser has logged since the last call. */
  List<String> takeLog() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  @Override
  public void close() {
    driver.quit();
  }

  private static By control(String label) {
    return By.xpath("//*[self::button or self::a][normalize-space()='" + label + "']");
  }

  private static void retrying(Runnable step) {
    Wait.until(
        () -> {
          try {
            step.run();
          } catch (NoSuchElementException
              | StaleElementReferenceException
              | ElementNotInteractableException notYet) {
            throw new AssertionError(notYet);
          }
        });
  }
}
