# The report's page in Chromium.
add_full_driver_test(report/browser unittest tests.browser.test_page)
